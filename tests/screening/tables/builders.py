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


def ods(*rows):
    """Rows as (times repeated, texts), padded to the sheet's edge as LibreOffice does."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(map(cell.format, texts))}'
        '<table:table-cell table:number-columns-repeated="1000"/></table:table-row>'
        for times, texts in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="A">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})
