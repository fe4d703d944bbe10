"""A study's annotators: invite, monitor, exclude and pay them."""
