"""The annotator's side. It holds copies of the texts and no key to any other app, so it cannot name an author."""
