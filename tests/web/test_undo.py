from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.document import Document, fold_tag
from graffiti_ray.operations.feedback import Feedback, record_feedback
from tests.support.filled_store import filled_store

DECISIONS = st.tuples(
    st.sampled_from(["accept", "reject", "clear"]),
    st.sampled_from(["python", "PYTHON", "py", "rust", "C++"]),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(DECISIONS, max_size=6), st.booleans())
def test_undoing_in_reverse_order_passes_through_every_earlier_state(decisions, merged):
    with TemporaryDirectory() as folder:
        store = filled_store(Path(folder), [Document(page="A text", tags=["py", "rust"])])
        with store.documents.editing_book() as book:
            if merged:
                book.merge("py", "python")
        with store.documents.editing() as edit:

            def states():
                labels = book.labels(edit.record(0)).values()
                return {fold_tag(label.tag): label.state for label in labels}

            history = []
            for decision, tag in decisions:
                before, feedback = states(), Feedback(0, **{decision: [tag]})
                history.append(
                    (before, record_feedback(edit, book, feedback, store.settings.sources).undo)
                )
            for before, undo in reversed(history):
                record_feedback(edit, book, undo, store.settings.sources)
                assert states() == before
