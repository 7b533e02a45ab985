"""Picking one of a run's networks."""

from typing import Annotated, Any

from nbtrain.analyses.result import Choice
from nbtrain.errors import NbtrainError
from nbtrain.networks.multilayer import Multilayer
from nbtrain.options import Option
from nbtrain.training.member import Member
from nbtrain.training.snapshot import Snapshot

Which = Annotated[int, Option("Which network, from 1, of a committee or of one for each target.", 1)]


def member_shown(snapshot: Snapshot, which: int) -> tuple[Member, Multilayer, str, dict[str, Any]]:
    """Return a member, its network, a sentence that names it where there are several, and the option's control."""
    count = len(snapshot.chosen)
    if which > count:
        raise NbtrainError(f"member must be at most {count}, the number of networks in this run, not {which}.")
    member = snapshot.chosen[which - 1]
    assert isinstance(member.network, Multilayer)
    if count == 1:
        return member, member.network, "", {"member": None}
    serves = "" if member.target is None else f', for "{snapshot.data.targets[member.target]}"'
    return (
        member,
        member.network,
        f"Network {which} of {count}{serves}. ",
        {"member": Choice(which, range(1, count + 1))},
    )
