"""The immutable data types that flow between the layers."""
