import pytest

from tests.skills.mail.servers import Dovecot, Smtp


@pytest.fixture(scope="session")
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture
def smtp(dovecot):
    with Smtp(dovecot.certificate) as server:
        yield server


@pytest.fixture
def box(lab, dovecot):
    """A mailbox of its own, which the lab's account 'home' reads."""
    mailbox = dovecot.mailbox()
    lab.configure(packs={"mail": {"accounts": {"home": mailbox.account()}}})
    return mailbox


@pytest.fixture
def outbox(lab, box, smtp):
    account = box.account(smtp=smtp.settings, address="me@home.example", name="Zoë Me")
    lab.configure(packs={"mail": {"accounts": {"home": account}}})
    return smtp
