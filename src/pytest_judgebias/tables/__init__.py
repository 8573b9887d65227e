"""Files, DataFrames and lists, read into columns of text. It knows nothing of studies."""
