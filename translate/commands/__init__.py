"""What each command decides, apart from the files and processes that it acts on."""
