"""Each change's rate over its background rate, estimated with the help of the changes around it."""
