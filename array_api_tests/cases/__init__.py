"""Host arrays, calls, edge tables and Hypothesis strategies. Nothing here touches a library."""
