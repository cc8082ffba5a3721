"""Tag lists, likely duplicates, and the rules that tidy them."""
