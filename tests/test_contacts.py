import pytest

from earmark import Summarizer
from earmark.errors import InputError
from earmark.language.sounds import sound_of
from earmark.readers.contacts import read_contacts


@pytest.mark.parametrize(
    "pair",
    "Catherine/Kathryn Jon/John Shawn/Sean Steven/Stephen Sara/Sarah Mark/Marc Kristy/Christie Philip/Filip Aiden/Aidan"
    " Smith/Smyth Reid/Reed Alison/Allyson Megan/Meghan Zoe/Zoë Caitlin/Kaitlyn Mohammed/Mohamad 张伟/章伟".split(),
)
def test_spellings_of_one_sound_match(pair):
    assert len({sound_of(name) for name in pair.split("/")}) == 1


@pytest.mark.parametrize(
    "pair",
    "Dan/Don John/Joan Jan/Jane Tim/Tom Mario/Maria Daniel/Danielle Michael/Michelle Julia/Julie Paul/Paula Dana/Diana"
    " Kristen/Kirsten Jean/Joan Christian/Christine Alan/Ellen"
    " Mary/Marie Carl/Carol Eric/Erica Justin/Justine 李明/黎明".split(),
)
def test_different_names_do_not(pair):
    assert len({sound_of(name) for name in pair.split("/")}) == 2


@pytest.fixture(scope="module")
def with_contacts(tmp_path_factory):
    path = tmp_path_factory.mktemp("contacts") / "contacts.txt"
    path.write_text("Kathryn Smyth\nJohn Okafor\nDon Reyes\nSara Lind\nSarah Cole\nMarc Webb\n章伟\n李想\n", "utf-8")
    return Summarizer(contacts=path)


@pytest.mark.parametrize(
    ("heard", "caller"),
    [
        ("Hi, this is Catherine Smith, call me back.", "Kathryn Smyth"),
        ("hi this is catherine call me back", "Kathryn"),
        ("Hi, this is Jon Baker, call me back.", "Jon Baker"),
        ("Hi, this is Dan Reyes, call me back.", "Dan Reyes"),
        ("Hi, this is Sarah, call me back.", "Sarah"),
        ("喂，我是张伟，给我回个电话。", "章伟"),
    ],
)
def test_a_name_takes_the_contacts_spelling_only_when_it_is_that_contact(with_contacts, heard, caller):
    result = with_contacts.summarize_text(heard)
    assert result.caller == caller
    assert caller in result.summary


@pytest.mark.parametrize("text", ["Mark the date and mark it well", "这个结果很理想"])
def test_ordinary_words_are_left_alone(with_contacts, text):
    assert with_contacts.summarize_text(text).summary == text


@pytest.mark.parametrize(
    "content",
    [
        "Ana Ruiz 💛\n\nJosé Li\n",
        "Name,Phone\r\nAna Ruiz,555-0142\r\nJosé Li,\r\n",
        "Our contacts\n\nPhone;Last Name;First Name\n1;Ruiz;Ana\n;;\n2;Li;José\n",
        'Full name\tNote\n"Ruiz, Ana"\tx\n"Li, José"\ty\n',
        "Ana Ruiz,555-0142\nJosé Li,jo@example.com\n",
        "BEGIN:VCARD \rVERSION:3.0\nFN:Ana Ruiz\nEND:VCARD\nBEGIN:VCARD\nVERSION:3.0\nN:Li;José;;;\nEND:VCARD\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_contacts_read_the_same_however_they_were_saved(tmp_path, content, encoding):
    (path := tmp_path / "contacts").write_bytes(content.encode(encoding))
    assert read_contacts(path) == ["Ana Ruiz", "José Li"]


def test_columns_without_headings_are_refused(tmp_path):
    (path := tmp_path / "contacts.csv").write_text("Ruiz,Ana\nLi,José\n", "utf-8")
    with pytest.raises(InputError, match="which column holds the names"):
        read_contacts(path)
