"""The LMDB tiers, as plain classes."""
