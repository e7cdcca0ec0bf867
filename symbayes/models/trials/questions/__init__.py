"""Questions about trials. Each is a trusted reduction to exact arithmetic and to claims, unless it says otherwise."""
