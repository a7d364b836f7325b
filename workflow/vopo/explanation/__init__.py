"""Why a sample got its prediction."""
