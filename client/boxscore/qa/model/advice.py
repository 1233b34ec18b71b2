"""The options that error messages advise, spelled for both the commands and Python."""

RENAME_IMAGES = (
    "--rename-images FILE, a CSV with the columns from and to (rename_images= in Python)"
)
"""How to give images new names."""
CLASSES_OPTION = "--classes FILE (classes= in Python): a name a line, data.yaml, or a COCO file"
"""How to give names to class numbers."""
SIZE_OPTIONS = "--images DIR or --image-size WxH (images= or image_size= in Python)"
"""How to give the sizes of images."""
