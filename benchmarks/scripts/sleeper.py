"""A training that only sleeps: a third of a whole one's seconds to start, and the rest over its epochs."""

import sys
import time
from pathlib import Path

EPOCHS = 27

seconds, epochs, checkpoint = float(sys.argv[1]), sys.argv[2], sys.argv[3]
final = sum(float(x) ** 2 for x in sys.argv[4:])
saved = Path(checkpoint) / "epoch"
time.sleep(seconds / 3)
for epoch in range(int(saved.read_text()) + 1 if saved.exists() else 1, int(epochs) + 1):
    time.sleep(2 / 3 * seconds / EPOCHS)
    print(f"epoch {epoch} loss: {final + 0.1 * (1 / epoch - 1 / EPOCHS)}")
saved.write_text(epochs)
