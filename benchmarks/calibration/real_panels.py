"""Fair judges in the shape of real ones: public ratings, rebuilt from their fitted effects."""

from pathlib import Path

PUBLIC = Path(__file__).resolve().parents[3] / "shared" / "data"
