"""Host arrays, their layouts, and tables of values to fill them with. Nothing here touches a library."""
