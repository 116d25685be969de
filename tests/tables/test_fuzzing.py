"""Whatever the file and the options, reading gives sound data or one of sdtlab's own errors.

SDTLAB_FUZZ_CASES sets the number of cases of each kind, for a longer run.
"""

import gzip
import io
import json
import os
import random
import re
import zipfile

import pandas as pd
import pytest
from tables.helpers import write, write_r, write_workbook

from sdtlab import SdtlabError, lineups, ratings

CASES = int(os.environ.get("SDTLAB_FUZZ_CASES", 150))
LINEUPS = """participant,target,response,confidence,lineup_size,suspect_position,response_time,count
1,present,suspect,90,6,2,1.5,3
2,absent,filler,40,6,3,2.5,1
2,absent,reject,,1,1,3,2
3,present,reject,10,1,1,4,0
4,absent,suspect,70,1,1,5,2
"""
TABLES = [
    (lineups, LINEUPS, {}),
    (
        lineups,
        "pick,tp,sure,place\n1,y,low,1\n0,n,high,2\n3,n,,3\n2,y,high,1\n",
        {"present": "tp=y", "reject": "pick=0", "suspect": "pick=@place", "confidence": "sure", "size": 3},
    ),
    (lineups, "response,low,medium,high,total\nsuspect,1,2,3,6\nfiller,3,2,1,6\nreject,4,,,4\n", {"size": 6}),
    (
        lineups,
        "targetLineup,responseType,confidence,lineupSize\n"
        "targetAbsent,rejectId,1,1\ntargetAbsent,rejectId,2,1\ntargetPresent,suspectId,4,1\n",
        {},
    ),
    (ratings, "participant,stimulus,rating,count\n1,old,3,2\n1,new,1,4\n2,old,2,1\n2,new,2,1\n", {}),
    (ratings, "Subj_idx,Stimulus,Response,Confidence\n1,1,1,3\n1,2,2,1\n1,2,-10,-10\n2,1,2,2\n", {}),
    (ratings, "id,a,b,c,d\n1,5,1,2,6\n2,4,0,1,3\n", {"noise_counts": "a..b", "signal_counts": "c..d"}),
]
CELLS = [
    *("", " ", "NA", "0", "-1", "1", "2", "0.5", "1,5", "1.000", "1e400", "1e18", "1e-9", "inf", "99", "50%"),
    *(
        "#REF!",
        "2024-02-30",
        "3/4/24",
        "{",
        "*",
        "0-5",
        "1_0",
        "²",
        "٣",
        "Total",
        "all",
        "low",
        "old",
        "suspect",
        "unknown",
        "count",
        "rating",
    ),
    *("scale_min", "scale_max", "column 9", "designated_innocent", "@", "=", "|", "..", "\n", "9" * 400),
]
BYTES = [
    *(
        b'"',
        b'"a\nb"',
        b",",
        b";",
        b"\t",
        b" ",
        b"\n",
        b"\r",
        b"\0",
        b"\xff\xfe",
        b"\xe9",
        b"=",
        b"\x1a",
        b"\x0c",
    ),
    *(b"\n" * 150, b"x" * 140_000, b"\n,1" * 400),
]


def read_soundly(library, source, options):
    try:
        data = library.read(source, **options)
    except SdtlabError:
        return False
    rows = data.rows
    assert len(rows) == len(data.columns) > 0
    assert (rows["count"] > 0).all()
    assert data.source.rows_read == data.source.rows_used + sum(data.source.left_out.values())
    json.dumps([data.source.options, data.source.classes, data.source.left_out], allow_nan=False)
    assert data.source.name in repr(data)
    assert sum(len(part.rows) for _, part in data.groups()) == len(rows)
    if library is ratings:
        assert rows["rating"].between(0, len(data.labels) - 1).all()
    else:
        assert rows[["target", "response"]].notna().all(axis=None)
        assert rows["size"].between(1, 100).all()
        rated = rows.dropna(subset="confidence")
        assert (
            (rated["confidence"] - rated["scale_least"]) * (rated["scale_most"] - rated["confidence"]) >= 0
        ).all()
    return True


def damaged(data, rng, lengths=(0, 1, 5)):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        data = data[:at] + rng.choice([*BYTES, b"", rng.randbytes(1)]) + data[at + rng.choice(lengths) :]
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data


def changed_bytes(rng, folder, text, options):
    text += text.split("\n", 1)[1] * rng.choice([0, 0, 100])
    data = text.replace(",", rng.choice(",,;\t ")).encode()
    return write(folder, damaged(gzip.compress(data, mtime=0) if rng.random() < 0.1 else data, rng)), options


def changed_cells(rng, folder, text, options):
    rows = [line.split(",") for line in text.splitlines()]
    for _ in range(rng.randint(1, 3)):
        column, cell = rng.randrange(len(rows[0])), rng.choice(CELLS)
        for row in rng.choice([[rng.choice(rows)], [rng.choice(rows)], rows[1:]]):
            row[column] = cell
    return pd.DataFrame(rows[1:], columns=pd.Index(rows[0], dtype=object), dtype=object), options


def changed_options(rng, folder, text, options):
    headers, values = text.split("\n")[0].split(","), [*text.replace("\n", ",").split(","), *CELLS]
    library = next(library for library, table, _ in TABLES if table == text)
    for name in rng.sample(sorted(library.read.__kwdefaults__), rng.randint(1, 2)):
        header, value = rng.choice(headers), rng.choice(values)
        tests = [
            f"{header}={value}",
            f"{header}={value}|{rng.choice(values)}",
            f"{header}{rng.choice(['=', '!=', '<'])}@{rng.choice(headers)}",
            f"{header}{rng.choice(['!=', '<', '>='])}{rng.choice([value, '2024-01-01', '2024-13-45'])}",
            f"year({header})={value}",
            f"{value}={header}..{rng.choice(headers)}",
            f"{header}={{{value}}}{rng.choice(['', '_{x}', '*'])}",
            f"{rng.choice([header, 'x'])}={value} if {rng.choice(headers)}={rng.choice(values)} and "
            f"{header}!=",
        ]
        others = [
            value,
            f"{header}..{rng.choice(headers)}",
            rng.randint(-1, 7),
            float("nan"),
            True,
            {},
            [[]],
            b"x",
        ]
        pair = [rng.choice([-1, 0, 0.5, 1, 3, 100, 1e12]) for _ in range(2)]
        options = options | {
            name: rng.choice([header, rng.choice(tests), rng.choice(tests), rng.choice(others), pair])
        }
    return write(folder, text), options


@pytest.mark.parametrize("change", [changed_bytes, changed_cells, changed_options])
def test_only_sdtlabs_own_errors_escape(tmp_path, change):
    read = 0
    for seed in range(CASES):
        rng = random.Random(seed)
        library, text, options = rng.choice(TABLES)
        read += read_soundly(library, *change(rng, tmp_path, text, options))
    assert 0 < read < CASES


def damaged_inside(data, rng):
    """A sound zip archive with one damaged member, which gets past the checksums."""
    archive, copy = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    names = archive.namelist()
    target = rng.choice([name for name in names if re.search("sheet1|content|workbook|Strings", name)])
    with zipfile.ZipFile(copy, "w") as out:
        for name in names:
            out.writestr(name, damaged(archive.read(name), rng) if name == target else archive.read(name))
    return copy.getvalue()


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "sav", "dta", "rds"])
def test_damaged_binary_files(tmp_path, suffix):
    rows, path = [line.split(",") for line in LINEUPS.splitlines()], tmp_path / f"whole.{suffix}"
    if suffix == "sav":
        pytest.importorskip("pyreadstat").write_sav(pd.DataFrame(rows[1:], columns=rows[0]), path)
    elif suffix == "dta":
        pytest.importorskip("pyreadstat")
        pd.DataFrame(rows[1:], columns=rows[0]).to_stata(path, write_index=False, version=118)
    elif suffix == "rds":
        write_r(path, pd.DataFrame(rows[1:], columns=rows[0], dtype=object), compression=None)
    else:
        write_workbook(path, S=rows)
    assert read_soundly(lineups, path, {})
    for seed in range(CASES // 3):
        data, rng = path.read_bytes(), random.Random(seed)
        data = (
            damaged_inside(data, rng) if suffix in ("xlsx", "ods") and seed % 2 else damaged(data, rng, (1,))
        )
        read_soundly(lineups, write(tmp_path, data), {})
