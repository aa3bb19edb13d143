"""Files of flat arrays, the manifest that names them, and the folder that holds both."""
