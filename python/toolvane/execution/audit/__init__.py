"""The record of calls, without their secrets."""
