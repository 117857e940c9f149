"""Writers: IR in, files out."""
