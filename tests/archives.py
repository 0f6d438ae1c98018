"""Zip files and workbooks, in memory."""

import io
import zipfile

import openpyxl


def zipped(members):
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def sheet_of(frame):
    book = openpyxl.Workbook()
    for row in (frame.columns, *frame.itertuples(index=False)):
        book.active.append(list(row))
    book.save(output := io.BytesIO())
    return output.getvalue()
