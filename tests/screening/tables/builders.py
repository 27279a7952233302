import io
import zipfile

from screening.tables.reading import read


def read_table(data, expect=None):
    """Raises TableError wherever a preview would ask."""
    reading = read(data, expect=expect or (lambda _: False))
    reading.refuse_overlong_rows()
    reading.settle()
    return reading.table


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return file.getvalue()


def xlsx(*sheets, shared=""):
    """From each sheet's rows as XML, which a library would be slow to write."""
    numbers = range(len(sheets))
    listed = "".join(f'<sheet name="S{n}" r:id="r{n}"/>' for n in numbers)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="r{{}}" Type="{kind}/{{}}" Target="{{}}.xml"/>'.format
    links = "".join(link(n, "worksheet", f"worksheets/{n}") for n in numbers)
    root = link(0, "officeDocument", "xl/workbook")
    sheet = '<worksheet xmlns:x="x"><sheetData>{}</sheetData></worksheet>'.format
    return archive(
        {
            "_rels/.rels": f"<Relationships>{root}</Relationships>",
            "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
            "xl/sharedStrings.xml": f"<sst><si><t>{shared}</t></si></sst>",
            **{f"xl/worksheets/{n}.xml": sheet(rows) for n, rows in enumerate(sheets)},
        }
    )
