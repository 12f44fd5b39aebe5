"""English."""

import re

from earmark.language.base import Language
from earmark.language.digits import ENGLISH_NUMBER_WORDS, english_groups

_FUNCTION_WORDS = """
    a an the this that these those some any my your his her its our their i you he she it we they me him us them
    am is are was were be been being do does did have has had will would shall should can could must
    i'm i've i'll i'd you're you've you'll you'd he's she's it's we're we've we'll we'd they're they've they'll
    that's there's there here 's 're 've 'll 'd 'm of to in on at for from with by about as into than
    and or but so then because just really actually very quite also too even still please well yeah okay ok oh
    what which who when where how like kind sort bit going gonna able get got yet ever
"""

_DIGIT_TOKENS = (*map(str, range(1000)), *(f"0{digit}" for digit in range(10)), "000")
_NUMBER_WORD = "|".join((*ENGLISH_NUMBER_WORDS, "million", "billion", "dozen"))
_ONE_NUMBER = rf"(?:[$£€¥#-]?\d[^ ]*|(?:{_NUMBER_WORD})(?:-[a-z]+)*)"
_NUMBER = (
    rf"(?:a (?=hundred|thousand|million|dozen))?{_ONE_NUMBER}"
    rf"(?: (?:(?<=hundred )and |(?<=thousand )and |point |oh )?{_ONE_NUMBER})*(?: and a half)?"
)
_UNIT = (
    r"[ap]\.?m\.?|o'clock|in the (?:morning|afternoon|evening)|at night|dollars?|bucks|pounds?|quid|euros?|cents?"
    r"|pence|grand|rupees|per ?cent|%|(?:milli|micro|kilo)?(?:grams?|met(?:er|re)s?|lit(?:er|re)s?)|mg|ml|kg|kilos?"
    r"|miles?|feet|foot|inch(?:es)?|degrees?|(?:second|minute|hour|day|night|week|month|year)s?(?: ago)?"
)
_ORDINAL = (
    r"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[- ])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin)th)"
    r"|(?:ten|eleven|twelf|(?:thir|four|fif|six|seven|eigh|nine)teen|twentie|thirtie)th)"
)
_MONTH = "(?:january|february|march|april|may|june|july|august|september|october|november|december)"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
_PART_OF_DAY = "(?:morning|afternoon|evening|night)"
_SUBJECT = "(?:i|we|you|he|she|they|it|that|there)"
_CUE = (
    "(?:no|nope|sorry|wait|i mean|i meant|rather|(?:make|scratch) that|correction|i lie|tell a lie|excuse me|actually)"
)
_AROUND_CUE = "(?:[,.]|or|oh|well|hang on|hold on|i'm|it's|that's|it is|make it|at|on|by|the|to|for|in|room|not that)"

ENGLISH = Language(
    code="en",
    function_words=frozenset(_FUNCTION_WORDS.split()),
    digit_groups=english_groups,
    # North American with or without its area code, Indian mobile, or any with a trunk zero (UK, Ireland, Australia).
    is_phone_number=lambda digits: bool(re.fullmatch(r"(1?[2-9]\d\d)?[2-9]\d{6}|[6-9]\d{9}|0[1-9]\d{8,9}", digits)),
    digit_spellings=(
        [f" {word}" for word in (*ENGLISH_NUMBER_WORDS, "oh", "double", "triple")],
        ["-", *(space + digits for digits in _DIGIT_TOKENS for space in ("", " "))],
        [f" {digit}" for digit in range(10)],
    ),
    number_word=rf"\d|\b(?:{_NUMBER_WORD}|oh|double|triple)\b",
    beside_a_zero=rf"oh(?= (?:{_NUMBER_WORD}|oh|double) )|(?:{_NUMBER_WORD})(?= oh (?!and |also |yeah |by ))",
    filler=r"u+[mh]+|uhm|erm|(?<!the )(?<!an )er|hm+|mm+(?<!\d mm)|ah+|(?<=[,.] )(?:you know|like)(?= ,)",
    leans_forward=(
        "a|an|the|my|your|our|their|of|to|for|from|with|at|and|or|but|so|because|if|i|we|they|he|she|is|are|was|were"
        "|i'm|i've|i'll|i'd|we're|we've|we'll|you're|you've|it's|that's|there's|he's|she's|they're|has|have|be|been"
    ),
    leans_back="is|was|are|were|be|been|has|and|but|so|or|that|of|to|which|because|then|it|them",
    courtesy=(
        r"(?<![^,.] )(?:hi|hey|hello|hiya|yo|ok|okay|all right|alright|right|so|well|anyway|oh|yeah"
        r"|(?:good)?bye(?:-bye)?"
        r"|cheers|ta|thanks?(?: you)?(?: (?:so|very) much)?)(?= [,.]| $)|(?<![^,.] )(?:so|and"
        r"|this is(?= [^ ]+ (?:[,.]|from)))"
    ),
    bound=(
        r"[^ ,.]+ (?:n't|'s|'re|'ve|'ll|'d|'m)|[$£€¥] \d[^ ]*|[^ ,.]+ & [^ ,.]+|no (?:longer|one|more)|instead of"
        r"|(?:room|gate|suite|flat|apartment|apt\.|unit|floor|platform|bay|ward|terminal|route|extension|ext\.?) "
        rf"{_NUMBER}|(?:call(?:ed|ing)?|put|paid|laid|cut|turn(?:ed)?|shut|switch(?:ed)?) off|passed away|used to"
    ),
    title=r"(?:mr|mrs|ms|dr|prof|st)\.?|miss|doctor|professor|saint|officer|sergeant|detective|aunt|auntie|uncle",
    relative=(
        r"(?:(?:grand|step)?(?:son|daughter|father|mother|child)|brother|sister|wife|husband|widow|cousin|friend|aide"
        r"|partner|lawyer|attorney|spokes[a-z]+|supporter|opponent|relative)s?(?:-in-law)? (?:of|for)"
    ),
    negation=(
        r"(?!(?:don't|do not) (?:forget|hesitate|know if you)|not (?:only|sure if you)|no (?:[,.]|worries"
        r"|no )|never mind)"
        r"(?<!why )(?:[a-z]*n't|(?:do|ca|wo|is|did|does|was|have|has|could|would|should)nt|not|cannot|no|never|nobody"
        r"|nothing|none|nowhere|neither|nor|without|unable|hardly|instead of|rather than|except|avoid"
        r"|stop(?= [a-z]+ing )"
        r"|(?:failed|refused?|refuses|forgot|declined) to|denie[sd])"
    ),
    denies_subject="[a-z]*n't|not|cannot|never|no longer|no good",
    hedge=(
        r"might|(?<!of )(?<!in )may(?= (?!the |\d|[,.]|first|second|third))|maybe|perhaps|probably|possibly|unlikely"
        r"|otherwise|or else|allegedly|supposed to|(?:nearly|almost)(?= [a-z]+ed )|(?:was|were) going to"
        r"|hopefully|apparently|supposedly|reportedly|presumably|could (?:just |well )?be|(?:i|we) (?:suspect|doubt)"
        # Someone else's word, with whose it is.
        r"|according to (?:(?:the|a|an|their|his|her|my|your|our|one) )?[^ ,.]+|rumou?rs?(?: (?:is|has it))?|word is"
        r"|(?!(?:the|a|any|your|our|my|their|his|her|of|in|from|with|insurance|two|small) )[^ ,.]+"
        r" (?:(?:is|was|are|were|keeps|been|now|still|also) )*"
        r"(?:claim(?:ed|ing|s(?! (?:[,.]|adjuster|department|team|office|handler|line|at|for|are) ))|reckons|swears"
        r"|swore|insist(?:s|ed|ing)|alleg(?:es|ed|ing)|accus(?:es|ed|ing)|suspects|thinks|believes"
        r"|(?:is|are|keeps|'s) saying|telling (?:people|everyone|everybody))|(?:they|people) (?:claim|reckon|insist)"
        r"|[^ ,.]+ (?:says|said)(?= (?:that )?(?:you|your) )"
    ),
    own_plan=(
        r"(?:i|we)(?:'ll| will| can| could| must|(?:(?:'ve| have)? got| have| need| want|'d like|'(?:m|re) going) to"
        r"|'(?:m|re) gonna)(?= (?:(?:just|also|then|now) )?(?!you |be |say |let |tell |get [,.])[a-z]+ )"
    ),
    new_clause=(
        r"but|because|'?cause|although|though|whereas|which|unless|otherwise"
        rf"|(?:so|and|or|then) (?:{_SUBJECT}(?:'[a-z]+)?"
        r"|please|just|can|could|if|don't|do|call|give|let|bring)"
    ),
    turn=rf"{_SUBJECT}(?:'[a-z]+)?(?<!it)(?<!that)(?<!there)(?<!you)|and|or|who|when|while|said|says|told|thinks|asked",
    alternative="or|nor",
    condition=(
        r"(?<!wondering )(?<!wondered )(?<!wonder )(?<!see )(?<!know )(?<!ask )(?<!asking )(?<!asked )(?<!check )"
        r"(?<!checking )(?<!sure )(?<!as )"
        r"(?:(?:only |even )?if(?! (?:you (?:could|would|wouldn't mind|don't mind|can (?:just "
        r"|please )?(?:call|give|ring|let)"
        r"|(?:get|have)(?: got)? (?:a (?:chance|minute|moment|sec|second)|any questions|questions)|like|want [,.])"
        r"|you've got (?:a (?:minute|sec)|any questions)|possible|that's (?:ok|okay|alright|all right)|i'm honest) )"
        r"|unless|(?:as|so) long as|provided that|(?:provided|providing|assuming)(?= (?:i|we|you|he|she|they|it|the) )"
        r"|on condition|subject to|in case)"
    ),
    afterthought="only|unless|as|so|provided|providing|assuming|on|subject",
    points_back="that's|(?:this|that) is",
    values={
        "date": (
            rf"{_MONTH} (?:the )?(?:{_ORDINAL}|\d\d?)(?: (?:, )?(?:19|20)\d\d)?"
            rf"|(?:{_ORDINAL} (?:of )?|\d\d? ){_MONTH}(?: (?:19|20)\d\d)?|(?<=the ){_ORDINAL}|\d\d?(?:st|nd|rd|th)"
        ),
        "month": rf"(?!may|march){_MONTH}",
        "day": (
            rf"day after tomorrow|(?:(?:next|this|last) )?{_WEEKDAY}(?: {_PART_OF_DAY}| after next| week)?|tonight"
            r"|today"
            rf"|(?:tomorrow|yesterday)(?: {_PART_OF_DAY})?"
            rf"|(?:next|this|last) (?:week|weekend|month|year|{_PART_OF_DAY})"
        ),
        "number": (
            r"(?:(?:half|quarter|ten|five|twenty) past |quarter (?:to|of|after) |half "
            rf"|minus )?{_NUMBER}(?: (?:{_UNIT}))?"
            r"|noon|midday|midnight"
        ),
    },
    limit=(
        r"(?:before|after|until|till|by|since|every|up to|at least|at most|(?:more|less|later"
        r"|earlier) than)(?: the)?"
    ),
    change=r"(?:to|until|till|through)(?: the)?",
    correction=rf"(?:{_AROUND_CUE} )*{_CUE}(?: (?:{_AROUND_CUE}|{_CUE}))*",
    retraction=(
        r"(?:[,.] )?(?:(?:oh|or|ah) (?:, )?)?(?:(?:no|nah|nope|wait|sorry|hang on|hold on"
        r"|actually) (?:[,.] )?){2,}[^ ]+"
        r"|(?:[,.] )?(?:(?:oh|no|sorry) (?:[,.] )?)?(?:(?:scratch|forget|ignore) that|i tell a lie|what am i saying"
        r"|that's (?:wrong|not right|(?:my|the|our) old))|, (?:(?:oh|or) (?:, )?)?(?:no|sorry|wait|hang on|i mean) ,"
        r"|\. (?:no|wait) [,.]"
    ),
    recantation=(
        r"(?:(?:no|nah) (?:[,.] )?(?:sorry|wait|hang on|i beg your pardon)|(?:sorry|wait) [,.] no|scratch that"
        r"|i tell a lie)(?= [,.])"
    ),
    predicate=r"is|was|isn't|works|would|will|won't|doesn't|suits|might|could|should|i|we|of",
    introduction=r"this is|it's|it is|my name is|my name's|name's|i'm|i am",
    ring=r"call|calling|ring|phone|reach|reached|text|dial|try|contact|number|cell|mobile|line|back|on|at",
    not_to_ring=(
        r"fax|old|order|account|reference|ref|invoice|policy|claim|case|tracking|confirmation|booking|ticket|serial"
        r"|member|membership|card|(?<!area )code|pin|id|prescription|routing|permit|licen[cs]e|used to|instead of"
        r"|(?:don't|do not|not)(?: (?:call|ring|use|try|dial))?(?: (?:me|us))?(?: (?:on|at))?(?= [(+]?\d| $)"
    ),
    ring_instead="call|ring|reach|dial|new|now|cell|mobile|phone",
    again=r"again|repeat(?:ing)?|that's|that (?:is|was|number)|more time",
    extension=r"extension|ext\.?|x",
)
