"""Name the Hugging Face models that kbc uses by default, and pin each to a commit."""

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LARGE_ENCODER = "sentence-transformers/all-mpnet-base-v2"
READING_ENCODER = "FacebookAI/roberta-base"
DEFAULT_JUDGE = "HuggingFaceTB/SmolLM3-3B"
QUICK_JUDGE = "HuggingFaceTB/SmolLM2-360M-Instruct"
PINNED = {
    QUICK_JUDGE: "a10cc1512eabd3dde888204e902eca88bddb4951",
    DEFAULT_JUDGE: "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    SMALL_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    LARGE_ENCODER: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    READING_ENCODER: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
}
