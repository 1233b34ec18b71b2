import pytest

from boxscore import read
from boxscore.errors import AnnotationError
from tests.qa.joining import align

HEADER = "image,label,xmin,ymin,xmax,ymax"


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}\né.jpg,car,10.5,20,1200,60",
        "Y Max (px),X_MIN,File Name,y-min,Class,xmax\r\n60,10.5,é.jpg,20, car ,1200\r\n",
        f"Vendor export\n\n,,,,,\n{HEADER}\n\né.jpg,car,10.5,20,1200,60,\n,,,,,\n{HEADER}\n",
        "sep=;\nimage;label;x1;y1;x2;y2\né.jpg;car;10,5;20;1.200;60",
        "image\tlabel\tleft\ttop\tright\tbottom\né.jpg\tcar\t10,5\t20\t1 200\t60",
        f'{HEADER}\né.jpg,car,10.5,20,"1,200",60',
        f"{HEADER}\né.jpg,car,10.5,20,1200,60\nTotal,,10.5,20,1200,60",
        "image,label,x0,y0,x1,y1\né.jpg,car,10.5,20,1200,60",
        "image_name,label_name,bbox_x,bbox_y,bbox_width,bbox_height\né.jpg,car,10.5,20,1189.5,40",
        "image,label,x_center,y_center,w,h\né.jpg,car,605.25,40,1189.5,40",
        "empty.jpg,,,,,\né.jpg,10.5,20,1200,60,car",
    ],
)
def test_the_same_box_however_it_is_saved(save, content):
    annotations = read(save("a.csv", content))
    assert annotations.boxes.tolist() == [[10.5, 20, 1200, 60]]
    assert (annotations.images[-1], annotations.classes) == ("é.jpg", ["car"])
    assert not annotations.normalized


def test_optional_columns(save):
    content = "id,filename,width,height,x1,y1,x2,y2,score,iscrowd,by\n7,a,640,480,1,2,3,4,.5,TRUE,x"
    annotations = read(save("a.csv", content))
    assert annotations.sizes.tolist() == [[640, 480]]
    assert (annotations.ids[0], annotations.confidence[0], annotations.crowd[0]) == (7, 0.5, True)
    assert not annotations.dataset.classes.has_labels
    assert annotations.notes == ["These columns were read as attributes: by."]


def test_a_boxs_own_sides_are_not_the_images(save):
    content = "image,x1,y1,x2,y2,width,height\na,10,10,30,40,20,30"
    assert not (read(save("a.csv", content)).sizes > 0).any()


def test_a_class_called_total_is_no_row_of_totals(save):
    annotations = read(save("a.csv", "label,image,x1,y1,x2,y2\ntotal,1.jpg,1,2,3,4"))
    assert (annotations.class_counts, annotations.skipped) == ({"total": 1}, {})


def test_an_accent_typed_in_two_ways_is_one_image(save):
    content = f"{HEADER}\né.jpg,car,1,2,3,4\ne\u0301.jpg,car,5,6,7,8"
    assert read(save("a.csv", content)).images == ["é.jpg"]


def test_a_column_of_annotators(save):
    rows = "a,car,1,2,3,4,ann\nb,,,,,,bob\nc,car,1,2,3,4,ann\na,car,5,6,7,8,bob"
    annotations = read(save("a.csv", f"{HEADER},Annotator\n{rows}"))
    assert {name: (one.images, one.ids.tolist()) for name, one in annotations.split().items()} == {
        "ann": (["a", "c"], [2, 4]),
        "bob": (["a", "b"], [5]),
    }
    with pytest.raises(AnnotationError, match=r"ann \(2 images\), bob.*--reference-annotator"):
        align(annotations, annotations)


def test_open_images(save):
    content = "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na,/m/1,0.1,0.2,0.3,0.4,1"
    annotations = read(save("a.csv", content))
    assert annotations.boxes.tolist() == [[0.1, 0.3, 0.2, 0.4]]
    assert annotations.normalized
    assert annotations.crowd.all()


def test_rotation(save):
    assert read(save("a.csv", "image,cx,cy,w,h,angle\na,1,2,3,4,5")).boxes.tolist() == [
        [1, 2, 3, 4, 5]
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"title\n{HEADER}\n\na,car,1,n/a,3,4", "line 4, column ymin: 'n/a' is not a number"),
        (f"{HEADER}\na,car,1,2,,4", "line 2, column xmax: the number is missing"),
        (f"{HEADER}\na,car,1,5,2,3,4", "line 2: 7 cells for 6 columns"),
        (f"{HEADER}\n,car,1,2,3,4", "line 2, column image: the cell is empty"),
        (f'{HEADER}\na,car,1,2,"1,200",4', "'1,200' may have decimals or thousands"),
        ("a.jpg;1;2;1.200;4;car", r"'1\.200' may have decimals or thousands"),
        (f"{HEADER},angle\na,car,1,2,3,4,30", "needs the columns cx, cy, w, h"),
        (f"{HEADER},label\na,car,1,2,3,4,bus", "two columns are called label"),
        ("image,x1,y1,x2,y2,x3,y3,x4,y4\na,1,0,2,1,1,2,0,1", "polygons"),
        ("x1,y1,x2,y2\n1,2,3,4", "no column names the image"),
        ("bild,links,rechts,oben,unten\na.jpg,1,2,3,4", "no row is a header"),
    ],
)
def test_faults_are_placed(save, content, message):
    with pytest.raises(AnnotationError, match=message):
        read(save("a.csv", content))


@pytest.mark.parametrize(
    ("titles", "cells", "name"),
    [
        ("class,name", "3,car", "car"),
        ("label,class_name", "3,car", "car"),
        ("category_id,shape_type", "3,rectangle", "3"),
        ("type,cell_type", "bbox,RBC", "RBC"),
        ("label,vehicle_type,supercategory", "car,saloon,vehicle", "car"),
        ("name,pred_class", "ann,car", "car"),
        ("cls", "3.0", "3"),
    ],
)
def test_which_column_is_the_class(save, titles, cells, name):
    assert read(save("a.csv", f"image,x1,y1,x2,y2,{titles}\na,1,2,3,4,{cells}")).classes == [name]


@pytest.mark.parametrize("title", ["scores", "Conf.", "det_score", "confidence_score", "certainty"])
def test_which_column_is_the_confidence(save, title):
    content = f"image,x1,y1,x2,y2,problem,{title}\na,1,2,3,4,blurred,0.25"
    assert read(save("a.csv", content)).confidence == [0.25]


@pytest.mark.parametrize(
    ("titles", "rows", "images"),
    [
        ("frame,video", ["1,a.mp4", "1,b.mp4"], ["a.mp4#frame=1", "b.mp4#frame=1"]),
        ("file,page", ["a.pdf,1", "b.pdf,2"], ["a.pdf#page=1", "b.pdf#page=2"]),
        ("folder,name", ["x,1.jpg", "y,2.jpg"], ["x/1.jpg", "y/2.jpg"]),
        ("image,split", ["1.jpg,train", "1.jpg,val"], ["train/1.jpg", "val/1.jpg"]),
        ("image,split", ["1.jpg,train", "2.jpg,val"], ["1.jpg", "2.jpg"]),
        ("image,frame", ["1.jpg,1", "2.jpg,2"], ["1.jpg", "2.jpg"]),
        ("camera,frame", ["left,1", "right,1"], ["left/1", "right/1"]),
    ],
)
def test_which_columns_name_the_image(save, titles, rows, images):
    content = "\n".join([f"x1,y1,x2,y2,{titles}", *(f"1,2,3,4,{row}" for row in rows)])
    assert read(save("a.csv", content)).images == images


def test_a_class_called_total_on_a_numbered_image_is_a_box(save):
    assert len(read(save("a.csv", "label,image_id,x1,y1,x2,y2,score\ntotal,17,1,2,3,4,"))) == 1
