"""What passes on aten ops are written with: a builder, its values, and matching."""
