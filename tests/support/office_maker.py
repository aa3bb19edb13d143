"""Make small files of each format.

DOCUMENTS take a title and {heading: paragraphs}; WORKBOOKS take {sheet name: rows}.
"""

import io
import json
import zipfile
from datetime import date
from email.message import EmailMessage
from html import escape

OOXML = "http://schemas.openxmlformats.org"
LINKS = f"{OOXML}/officeDocument/2006/relationships"
DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "manifest")
)


def package(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


def written(sections, heading, paragraph, quote=escape):
    return "".join(
        heading.replace("@", quote(name)) + "".join(paragraph.replace("@", quote(p)) for p in texts)
        for name, texts in sections.items()
    )


def relationships(kind, targets):
    each = (
        f'<Relationship Id="r{n}" Type="{LINKS}/{kind}" Target="{target}"/>'
        for n, target in enumerate(targets)
    )
    return (
        f'<Relationships xmlns="{OOXML}/package/2006/relationships">{"".join(each)}</Relationships>'
    )


def ooxml(main, media_type, title, parts):
    types = f'<Override PartName="/{main}" ContentType="application/vnd.openxmlformats-officedocument.{media_type}.main+xml"/>'  # noqa: E501
    shared = {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types">{types}</Types>',
        "_rels/.rels": relationships("officeDocument", [main]),
        "docProps/core.xml": f"<core {DUBLIN_CORE}><dc:title>{escape(title)}</dc:title></core>",
    }
    return package(shared | parts)


def docx(title, sections):
    run = "<r><t>@</t></r></p>"
    body = written(sections, f'<p><pPr><outlineLvl w:val="0"/></pPr>{run}', f"<p>{run}")
    space = f'"{OOXML}/wordprocessingml/2006/main"'
    document = f"<document xmlns={space} xmlns:w={space}><body>{body}</body></document>"
    main = "word/document.xml"
    return ooxml(main, "wordprocessingml.document", title, {main: document})


def pptx(title, sections):
    spaces = (
        f'xmlns="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{LINKS}"'
    )
    shape = "<sp><nvSpPr><nvPr>%s</nvPr></nvSpPr><txBody><a:p><a:r><a:t>@</a:t></a:r></a:p></txBody></sp>"  # noqa: E501
    slides = {
        f"/ppt/slides/slide{n}.xml": written(
            {name: texts}, shape % '<ph type="title"/>', shape % ""
        )
        for n, (name, texts) in enumerate(sections.items())
    }
    ids = "".join(f'<sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    parts = {
        "ppt/presentation.xml": f"<presentation {spaces}><sldIdLst>{ids}</sldIdLst></presentation>",
        "ppt/_rels/presentation.xml.rels": relationships("slide", slides),
    }
    for name, shapes in slides.items():
        parts[name[1:]] = f"<sld {spaces}><cSld><spTree>{shapes}</spTree></cSld></sld>"
    return ooxml("ppt/presentation.xml", "presentationml.presentation", title, parts)


def xlsx(sheets):
    def cell(value):
        if isinstance(value, date):
            return f'<c s="1"><v>{(value - date(1899, 12, 30)).days}</v></c>'
        if isinstance(value, int | float):
            return f"<c><v>{value}</v></c>"
        return f'<c t="inlineStr"><is><t>{escape(str(value))}</t></is></c>'

    space = f'xmlns="{OOXML}/spreadsheetml/2006/main"'
    files = [f"worksheets/sheet{n}.xml" for n in range(len(sheets))]
    names = "".join(
        f'<sheet name="{s}" sheetId="{n + 1}" r:id="r{n}"/>' for n, s in enumerate(sheets)
    )
    formats = '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
    parts = {
        "xl/workbook.xml": f'<workbook {space} xmlns:r="{LINKS}"><sheets>{names}</sheets></workbook>',  # noqa: E501
        "xl/_rels/workbook.xml.rels": relationships("worksheet", files),
        "xl/styles.xml": f"<styleSheet {space}>{formats}</styleSheet>",
    }
    for name, rows in zip(files, sheets.values(), strict=True):
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/{name}"] = f"<worksheet {space}><sheetData>{data}</sheetData></worksheet>"
    return ooxml("xl/workbook.xml", "spreadsheetml.sheet", "", parts)


def open_document(kind, title, body):
    body = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return package(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": f"<manifest:manifest {ODF}></manifest:manifest>",
            "meta.xml": f"<meta {DUBLIN_CORE}><dc:title>{escape(title)}</dc:title></meta>",
            "content.xml": f"<office:document-content {ODF}>{body}</office:document-content>",
        }
    )


def odt(title, sections):
    body = written(sections, '<text:h text:outline-level="1">@</text:h>', "<text:p>@</text:p>")
    return open_document("text", title, body)


def ods(sheets):
    def cell(value):
        typed = '"string"'
        if isinstance(value, date):
            typed = f'"date" office:date-value="{value}"'
        elif isinstance(value, int | float):
            typed = f'"float" office:value="{value}"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={typed}>{text}</table:table-cell>"

    def table(name, rows):
        each = (f"<table:table-row>{''.join(map(cell, r or ['']))}</table:table-row>" for r in rows)
        return f'<table:table table:name="{name}">{"".join(each)}</table:table>'

    return open_document("spreadsheet", "", "".join(map(table, sheets, sheets.values())))


def epub(title, sections):
    chapters = {
        f"c{n}.xhtml": written({name: texts}, "<h1>@</h1>", "<p>@</p>")
        for n, (name, texts) in enumerate(sections.items())
    }
    items = "".join(
        f'<item id="{c}" href="{c}" media-type="application/xhtml+xml"/>' for c in chapters
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/>'
        "</rootfiles></container>",
        "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf" {DUBLIN_CORE}>'
        f"<metadata><dc:title>{escape(title)}</dc:title></metadata>"
        f"<manifest>{items}</manifest><spine>{spine}</spine></package>",
    }
    for name, body in chapters.items():
        parts[name] = f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>'
    return package(parts)


def rtf(title, sections):
    def quote(text):
        return "".join(c if c.isascii() and c not in "\\{}" else f"\\u{ord(c)}?" for c in text)

    body = written(sections, r"\pard\outlinelevel0 @\par ", r"\pard @\par ", quote)
    return rf"{{\rtf1\ansi{{\info{{\title {quote(title)}}}}}{body}}}".encode()


def tex(title, sections):
    body = written(sections, "\\section{@}\n", "@ % an aside\n\n", lambda s: s.replace("è", "\\`e"))
    preamble = f"\\documentclass{{article}}\n\\hypersetup{{hidelinks}}\n\\title{{{title}}}\n"
    return f"{preamble}\\begin{{document}}\n\\maketitle\n{body}\\end{{document}}\n".encode()


def bib(title, sections):
    entries = (
        f"@book{{key{n}, title={{{name}}}, series={{{title}}}, note={{{' '.join(texts)}}}}}\n"
        for n, (name, texts) in enumerate(sections.items())
    )
    return "".join(entries).replace("è", "{\\`e}").encode()


def org(title, sections):
    return (f"#+TITLE: {title}\n" + written(sections, "* @\n", "@\n\n", str)).encode()


def ipynb(title, sections):
    prose = f"# {title}\n" + written(sections, "## @\n", "@\n\n", str)
    cells = [
        {"cell_type": "markdown", "source": prose.splitlines(keepends=True)},
        {"cell_type": "code", "source": "# not a heading", "outputs": [{"text": "an aside"}]},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def eml(title, sections):
    message = EmailMessage()
    message["Subject"], message["From"] = title, "keeper@example.org"
    message.set_content(written(sections, "@\n", "@\n", str))
    message.add_alternative(written(sections, "<h1>@</h1>", "<p>@</p>"), "html", cte="base64")
    return bytes(message)


def py(title, sections):
    return (f'"""{title}"""\n' + written(sections, "# @\n", "# @\n", str)).encode()


DOCUMENTS = {m.__name__: m for m in (docx, odt, pptx, epub, rtf, tex, bib, org, ipynb, eml, py)}
WORKBOOKS = {"xlsx": xlsx, "ods": ods}
