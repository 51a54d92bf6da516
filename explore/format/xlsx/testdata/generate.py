"""Writes the workbook fixtures with openpyxl and XlsxWriter."""

from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import openpyxl
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HERE = Path(__file__).parent
TYPES: list[list[Any]] = [
    ["id", "zip", "price", "ratio", "paid", "day", "at", "clock", "took", "note"],
    [
        "12345678901234567890",
        "01234",
        1.5,
        0.1 + 0.2,
        True,
        date(2024, 2, 29),
        datetime(2024, 1, 1, 23, 59, 59, 500000),
    ],
    [
        None,
        "99",
        -20,
        1 / 3,
        False,
        date(1904, 1, 2),
        datetime(1999, 12, 31),
        time(0, 0, 1),
        timedelta(minutes=5),
        "é\n😀",
    ],
]
TYPES[1] += [time(12, 30), timedelta(hours=37, minutes=30), " <a> & _b_ "]


def with_openpyxl(name: str, *, mac: bool = False, iso: bool = False) -> None:
    book = openpyxl.Workbook(iso_dates=iso)
    if mac:
        book.epoch = CALENDAR_MAC_1904
    for row in TYPES:
        book.active.append(row)
    book.save(HERE / name)


def report() -> None:
    """A workbook as people make them. XlsxWriter saves a formula's value, as a spreadsheet program does."""
    book = xlsxwriter.Workbook(HERE / "report.xlsx")
    lookup, sales = book.add_worksheet("Lookup"), book.add_worksheet("Sales")
    book.add_worksheet("Unused")
    odd = book.add_worksheet("Q1.odd cells")
    for row, values in enumerate([["north", 1], ["south", 2]]):
        lookup.write_row(row, 0, values)
    sales.activate()
    sales.set_first_sheet()
    lookup.hide()

    sales.merge_range("B1:F1", "Sales by region", book.add_format({"bold": True}))
    sales.write_row("B2", ["Printed", "by the shop"])
    sales.write_row("B4", ["region", "units", "double", "units", None, "store"])
    money, code = book.add_format({"num_format": '[Red]#,##0.00" days"'}), book.add_format({"num_format": "00000"})
    for row, (region, units) in {4: ("north", 3), 6: ("south", 40)}.items():
        sales.write_rich_string(row, 1, region[:2], book.add_format({"italic": True}), region[2:])
        sales.write_number(row, 2, units, money)
        sales.write_formula(row, 3, f"=C{row + 1}*2", None, units * 2)
        sales.write_formula(row, 4, f"=UPPER(B{row + 1})", None, region.upper())
        sales.write_boolean(row, 5, units > 5)
        sales.write_number(row, 6, units * 41, code)

    odd.write_row("A1", ["mixed", "failed", "early", "long", "escaped"])
    day = book.add_format({"num_format": "d/m/yy"})
    odd.write_column("A2", [1.5, "n/a"])
    odd.write_datetime("A4", date(2024, 3, 4), day)
    odd.write_number("B2", 1)
    odd.write_formula("B3", "=1/0", None, "#DIV/0!")
    odd.write_column("C2", [1, 59, 61], day)
    odd.write_column("D2", [1234567890123456789, 7, "=D3*2"])
    odd.write_column("E2", ["a\rb", "_x0041_"])
    book.close()


def uncomputed() -> None:
    book = openpyxl.Workbook()
    for row in ["n", "twice"], [1, "=A2*2"]:
        book.active.append(row)
    book.save(HERE / "uncomputed.xlsx")


with_openpyxl("types.xlsx")
with_openpyxl("types-1904.xlsx", mac=True)
with_openpyxl("types-iso.xlsx", iso=True)
report()
uncomputed()
