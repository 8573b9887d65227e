"""CPU time and peak memory of reading large logs, at two sizes: python benchmarks/speed/reading.py [MB MB]

The logs are the small ones that the tests hold, with their records repeated under new ids.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

LOGS = Path(__file__).parents[2] / "tests" / "support" / "tool_logs"
MEASURE = """
import resource, sys, time
from pytest_judgebias import read_targets
from pytest_judgebias.dataset.foreign.importing import read_ratings
start = time.process_time()
count = len(read_targets(sys.argv[2]) if sys.argv[1] == "targets" else read_ratings(sys.argv[2])[0].rows)
print(count, time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def repeated(make: Callable[[int], Any], size: int) -> Iterator[str]:
    """Records as JSON, until they fill `size` bytes."""
    number = 0
    while size > 0:
        yield (text := json.dumps(make(number)))
        number, size = number + 1, size - len(text)


def trace(number: int) -> dict[str, Any]:
    question = {"role": "user", "content": f"Question {number}. " + "Some context. " * 40}
    answer = {"role": "assistant", "content": f"Answer {number}. " + "A sentence. " * 80}
    return {"id": number, "input": json.dumps([question, answer, question]), "output": json.dumps(answer)}


def write_array(path: Path, opening: str, records: Iterator[str], closing: str) -> None:
    with path.open("w") as file:
        file.write(opening + next(records))
        file.writelines("," + record for record in records)
        file.write(closing)


def write(path: Path, size: int) -> None:
    log = json.loads((LOGS / "inspect.json").read_text())
    row = json.loads((LOGS / "promptfoo.json").read_text())["results"]["results"][0]
    samples = repeated(lambda number: {**log["samples"][0], "id": number}, size)
    if path.name == "inspect.json":
        write_array(path, f'{{"eval": {json.dumps(log["eval"])}, "samples": [', samples, "]}")
    elif path.name == "inspect.eval":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
            archive.writestr("header.json", json.dumps({"eval": log["eval"]}))
            for number, sample in enumerate(samples):
                archive.writestr(f"samples/{number}_epoch_1.json", sample)
    elif path.name == "promptfoo.json":
        rows = repeated(lambda number: {**row, "testIdx": number}, size)
        write_array(path, '{"results": {"results": [', rows, "]}}")
    elif path.name == "traces.jsonl":
        with path.open("w") as file:
            file.writelines(line + "\n" for line in repeated(trace, size))
    else:
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(trace(0)))
            writer.writeheader()
            writer.writerows(map(json.loads, repeated(trace, size)))


def main(sizes: list[int]) -> None:
    print("| file | read as | MB, unpacked | rows | CPU seconds | peak MB |\n|---|---|---|---|---|---|")
    for name in ("inspect.json", "inspect.eval", "promptfoo.json", "traces.jsonl", "traces.csv"):
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, name), size * 10**6)
                for use in ["targets"] if name.startswith("traces") else ["targets", "ratings"]:
                    output = subprocess.check_output([sys.executable, "-c", MEASURE, use, path])
                    rows, seconds, peak = map(float, output.split())
                    print(
                        f"| {name} | {use} | {size} | {rows:,.0f} | {seconds:.1f} | {peak:,.0f} |", flush=True
                    )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [50, 200])
