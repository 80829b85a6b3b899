"""Landing, manifests, decisions and stores."""
