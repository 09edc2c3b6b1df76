"""The one way in and out: any column to a plain form, and arrays for results."""
