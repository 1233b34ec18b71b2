"""`apply` writes an attribute's number in the notation of the table."""

from boxscore import Client, apply


def test_a_number_gets_a_decimal_comma(save, tmp_path):
    header = "image,label,xmin,ymin,xmax,ymax,speed\n"
    gold = save("gold.csv", header + "a.jpg,boat,1.5,1,50,50,1.125\n")
    work = save("work.csv", header.replace(",", ";") + "a.jpg;boat;1,5;1;50;50;7,5\n")
    with Client.local() as client:
        client.compare(gold, work).write_findings(findings := tmp_path / "findings.csv")
        apply(work, findings, mended := tmp_path / "mended.csv", all=True)
        assert mended.read_text().endswith(";1,125\n")
        assert client.compare(gold, mended).attributes["speed"].accuracy == 1
