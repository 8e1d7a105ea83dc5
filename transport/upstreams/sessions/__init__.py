"""The processes behind the two CLI routes: each in a private folder, all in one pool."""
