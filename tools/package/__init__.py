"""`./dev package`: turns the release build into files that run on other machines."""
