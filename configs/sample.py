"""Writes one kind of input for inputs.yaml, always the same."""

import json
import math
import random
import struct
import sys

rng = random.Random(0)
users = [f"user{rng.randrange(10_000)}" for _ in range(50)]
KINDS = {
    "log": (300, lambda n: f"{n * 7:08} INFO {rng.choice(users)} opened /files/{rng.randrange(40)}\n".encode()),
    "table": (3000, lambda n: f"{n},{rng.choice(users)},{rng.gauss(50, 9):.2f}\n".encode()),
    "json": (1000, lambda n: json.dumps({"id": n, "owner": rng.choice(users), "open": rng.random() < 0.3}).encode()),
    "integers": (20_000, lambda n: struct.pack("<i", 3 * n + rng.randrange(20))),
    "floats": (20_000, lambda n: struct.pack("<f", math.sin(n / 200) + rng.gauss(0, 0.001))),
}
count, record = KINDS[sys.argv[1]]
sys.stdout.buffer.write(b"".join(map(record, range(count))))
