"""Words that say nothing of a text's subject."""

STOP_WORDS = frozenset(
    """
    about above across after again against all almost along already also although always among
    and another any are around because become becomes been before being below between both but
    can cannot could did does doing done down during each either else enough even ever every few
    first for from further get give had has have having her here hers him his how however into
    its itself just last least less made many may might more most much must neither never next nor
    not now off often once one only onto other others our out over own per perhaps rather same see
    seem seems several she should since some something sometimes still such take than that the
    their them themselves then there therefore these they this those though three through thus
    together too toward two under until upon very via was well were what when where whereas
    whether which while who whom whose why will with within without would yet you your
    """.split()  # noqa: SIM905
)
