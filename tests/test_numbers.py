import pytest
from conftest import DATA

from earmark import Summarizer
from earmark.records import TimeSpan
from earmark.speech.recognizer import Hearing, Piece

OPENING = "Hi, it's Omar from the garage, the car is ready. "


@pytest.fixture(scope="module", params=["tagger", "lead"])
def summarizer(request):
    return Summarizer(method=request.param)


@pytest.mark.parametrize(
    ("said", "digits"),
    [
        ("Call eight six six four fifty sixty-one fifty-two.", "8664506152"),
        ("Call one eight hundred five five five twelve twelve.", "18005551212"),
        ("Ring oh two o, seven nine four six, zero double four one.", "02079460441"),
        ("Ring 07700 900 double 1 4.", "07700900114"),
        ("I'm at area code four one two, um, five five five, oh one forty three.", "4125550143"),
        ("Call four, one, two, five, five, five, zero, one, four, three.", "4125550143"),
        ("Call six hundred seventeen, five hundred and fifty-five, oh one eight eight.", "6175550188"),
        ("Call 555 oh one 42 at four thirty.", "5550142"),
        ("Call (412) 555-0143, 24 hours a day.", "4125550143"),
        ("call before 5 412 555 0143", "4125550143"),
        ("Call 412.555.0143. Oh, and bring the key.", "4125550143"),
        ("Call +44 20 7946 0142.", "442079460142"),
        ("call five five five oh one four two five five five oh one four two", "5550142"),
        ("call five five five oh one four two one more time five five five oh one four two", "5550142"),
        ("Your order number is 4471902288. Call me on 412-555-0143.", "4125550143"),
        ("Call me on 412-555-0143 and quote order 4471902288.", "4125550143"),
        ("My old number was 412-555-0199, the new one is 412-555-0143.", "4125550143"),
        ("Call 412-555-0143, not 412-555-0199.", "4125550143"),
        ("Call 412-555-0143, or the fax is 412-555-0144.", "4125550143"),
        ("The front desk is 412-555-0140, but call me direct on 412-555-0143.", "4125550143"),
        ("Call 412-555-0142, sorry, 0143.", "4125550143"),
        ("Call 412-555-0120, sorry, that's my old desk, 412-555-0143.", "4125550143"),
        ("Call me on extension twelve.", "12"),
    ],
)
def test_the_callback_is_the_number_to_ring(summarizer, said, digits):
    callback = summarizer.summarize_text(OPENING + said).callback
    assert (callback.number, callback.sure) == (digits, True)


@pytest.mark.parametrize(
    "said",
    ["It comes to $1,250,000.", "Your order number is 4471902288.", "It was 2024-03-15.", "It is at 2500000 dollars."],
)
def test_other_numbers_are_no_callback(summarizer, said):
    assert summarizer.summarize_text(OPENING + said).callback is None


@pytest.mark.parametrize("said", ["Call 412-555-014.", "Call 412-555-0143, that's 412-555-0148."])
def test_a_short_or_contradicted_number_is_shown_in_doubt(default, said):
    result = default.summarize_text(OPENING + said)
    assert not result.callback.sure
    assert result.callback.number + "?" in result.summary.replace("-", "")


def test_a_number_is_given_once_and_in_full_even_when_all_would_fit(default):
    result = default.summarize_text("It's Omar, call 412-555-0143, that's 555-0143.")
    assert (result.callback.number, result.summary.count("0143")) == ("4125550143", 1)


def test_an_order_number_is_not_dressed_as_a_phone_number(default):
    assert default.summarize_text("Your order number is 4475902288.").summary == "Your order number is 4475902288"


def test_a_sure_number_never_ends_in_a_question_mark(default):
    assert default.summarize_text("Can you call me on 412-555-0143?").summary.endswith("0143")


def test_an_extension_and_a_time_stay_apart_from_the_number(default):
    result = default.summarize_text("Call 555 oh one 42, extension twelve, at four thirty.")
    assert (result.callback.number, result.callback.extension) == ("5550142", "12")
    assert result.summary == "Call 555-0142, extension 12, at four thirty"


@pytest.mark.parametrize("said", ["幺三八零零幺三八零零零", "幺三八，零零幺三，八零零零", "138 0013 8000"])
def test_mandarin_digits(summarizer, said):
    result = summarizer.summarize_text(f"四舍五入是一百块，给我打电话{said}一起商量。")
    assert result.callback.number == "13800138000"
    assert result.summary == "四舍五入是一百块，给我打电话13800138000一起商量"


class Unsure:
    """Hears 555-0143 doubtfully, and then whatever the test says."""

    def __init__(self, *hearings):
        self.hearings = hearings

    def recognize(self, recording, speech, language):
        return Hearing("en", (Piece("Call", TimeSpan(0, 0.3), 1), Piece(" 555-0143", TimeSpan(0.3, 2), 0.4)))

    def rehear(self, recording, language, span, vocabularies):
        return self.hearings


@pytest.mark.parametrize(
    ("hearings", "summary"),
    [
        ([{"5 5 5 0 1 4 3": 0.9}] * 2, "Call 555-0143"),
        ([{"5 5 5 0 1 4 3": 0.5, "5 5 5 0 1 4 2": 0.4}] * 2, "Call 555-0143?"),
        ([{"5 5 5 0 1 4 2": 0.9}, {"5 5 5 0 1 4 2": 0.6, "5 5 5 0 1 4 3": 0.3}], "Call 555-0142?"),
        ([{"9 8 7 6 2 2 2": 0.9}] * 3, "Call 555-0143?"),
        ([], "Call 555-0143?"),
    ],
)
def test_a_second_hearing_confirms_doubts_or_mends(hearings, summary):
    assert Summarizer(engine=Unsure(*hearings)).summarize(DATA / "number.flac").summary == summary


def test_a_digit_written_as_a_letter_is_heard_again():
    class Lettered(Unsure):
        def recognize(self, recording, speech, language):
            return Hearing("en", (Piece("Call", TimeSpan(0, 0.3), 1), Piece(" 555-014A", TimeSpan(0.3, 2), 0.4)))

    engine = Lettered(*[{"5 5 5 0 1 4 8": 0.9}] * 2)
    assert Summarizer(engine=engine).summarize(DATA / "number.flac").summary == "Call 555-0148"


def test_whisper_can_hear_a_number_digit_by_digit(default, monkeypatch):
    monkeypatch.setattr("earmark.facts.certainty._BEYOND_DOUBT", 3)
    callback = default.summarize(DATA / "number.flac").callback
    assert (callback.number, callback.sure) == ("6175550192", True)


@pytest.mark.parametrize(
    ("ending", "number"),
    [
        ("so let me know in the morning oh one one seven four nine six oh three two two", "01174960322"),
        ("we are on oh two oh seven nine four six oh seven three oh", "02079460730"),
        ("we shut at half six 0161 496 0287 cheers", "01614960287"),
    ],
)
def test_without_punctuation_a_number_keeps_its_zeros_and_takes_no_time_in(default, ending, number):
    opening = "hi it's Gwen from the garage the car is ready and you can fetch it whenever it suits you "
    assert default.summarize_text(opening + ending).callback.number == number
