"""From a user's file to a design matrix: `fetch.fetch`, then `prepare.prepare`."""
