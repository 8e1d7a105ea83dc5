"""Pure translation: values in, values out. Time, ids and everything else from outside arrive as arguments."""
