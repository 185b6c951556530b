"""The one tokeniser, for training and typing alike; cleaning; capitals."""
