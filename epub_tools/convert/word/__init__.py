"""Word documents: mammoth reads their runs, tables and notes, and these modules the rest."""
