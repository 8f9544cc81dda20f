"""Where specs come from: paths, downloads, and the cluster that reads them."""
