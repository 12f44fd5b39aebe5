"""Mandarin."""

import re

from earmark.language.base import Language
from earmark.language.digits import mandarin_groups
from earmark.language.punctuation import Break

_FUNCTION_WORDS = """
    的 地 得 了 着 过 吗 呢 吧 啊 呀 哈 啦 嘛 哦 喂 我 你 您 他 她 它 我们 你们 他们 咱们 咱 这 那 这个 那个 这边 那边
    是 在 有 就 都 也 还 又 再 才 很 太 挺 和 跟 与 及 把 被 给 对 从 向 个 一个 一下
    就是 然后 所以 但是 因为 而 等 会 要 能
"""

_NUMBER = r"(?:(?<!\d)\d++(?:[.:]\d++|,\d{3}(?!\d))*+|[零〇幺一二两三四五六七八九十百千万亿]){1,16}"
_UNIT = (
    "点(?:钟|半|一刻)?|分钟?|块钱?|[美欧日]?元|毛|角|%|折|个?(?:小时|月|星期|礼拜)|天|周|年|岁"
    "|号楼|单元|[楼层室米斤吨]|公[里斤]|毫[克升]"
)
# The characters that foreign names are spelt with, which the segmenter cuts into pieces.
_FOREIGN_NAME = (
    "阿埃艾爱安奥巴拜班邦保贝本比彼波伯博布查达戴丹德登迪蒂顿多厄恩尔菲费芬佛夫弗福盖甘冈戈格古哈罕赫亨胡霍基吉加贾杰捷"
    "卡凯坎康柯科克肯库拉莱赖兰朗劳勒雷里利丽莉林琳卢鲁伦罗洛马玛迈麦曼梅门蒙米摩莫默姆穆纳娜奈南内尼妮纽努诺欧帕潘佩"
    "蓬皮普奇齐乔切琼萨塞赛桑瑟森沙莎舍什施斯索塔泰坦汤特提廷图托瓦娃威韦维温沃乌西希锡谢辛逊雅亚扬耶伊因尤约泽扎詹兹佐"
)
_PART_OF_DAY = "(?:凌晨|早上|上午|中午|下午|傍晚|晚上)"
_CUE = "(?:不对|不是不是|不不+|(?<=,)不是?(?=,)|(?:说|看|记|搞|念)?错了|口误|更正|应该是|我是说)"
_AROUND_CUE = "(?:[,.]|哦|啊|哎|呃|是|我|等等|等一下|对不起|不好意思|抱歉|改)"

MANDARIN = Language(
    code="zh",
    space="",
    marks={Break.CLAUSE: "，", Break.SENTENCE: "。", Break.QUESTION: "？"},
    function_words=frozenset(_FUNCTION_WORDS.split()),
    digit_groups=mandarin_groups,
    # A mainland mobile, a landline with or without its area code, a Taiwan number, or a service line.
    is_phone_number=lambda digits: bool(re.fullmatch(r"1[3-9]\d{9}|0\d{8,11}|[2-9]\d{6,7}|[48]00\d{7}", digits)),
    digit_spellings=(list("零幺一二三四五六七八九"), list("0123456789")),
    number_word=r"\d|^[\W零〇幺一二两三四五六七八九十百千万]+$",
    filler=r"(?<![^,.])(?:嗯+|呃+|额|唔|那个|就是说|那什么)(?=,)|嗯+|呃+",
    leans_forward="把|被|给|从|跟|和|与|及|在|是|我|我们|因为|但是|所以|而|对|向|[到成]|[使让]",
    leans_back="(?<![^,.])(?:但是|所以|然后|不过|那)|[是的地得了着吗呢吧啊呀哈啦嘛]",
    courtesy=r"(?<![^,.])(?:喂|[你您]好|谢谢[你您]?啊?|再见|拜拜|好[的嘞]|就这样)(?![^,.])",
    bound=(
        r"(?P<x>[^,.])[不没](?P=x)|[^,.]不[了到上及起动开成通下着]|[^,.]了"
        rf"|[^,.](?:先生|女士|小姐|师傅|医生|大夫|老师|经理|阿姨|主任|律师)|[{_FOREIGN_NAME}]{{3,}}"
    ),
    relative="的(?:儿子|女儿|父亲|母亲|妻子|丈夫|爸爸?|妈妈?|哥哥|姐姐|弟弟|妹妹|朋友|同事|律师|助理|发言人|支持者|家人)",
    negation=(
        r"(?<![对差要])不(?![过然错少久断仅但管好]|对[,.]|是[,.])|不好(?!意思)|(?<!有)没(?!问题|关系|事儿?[,.]|想到|错)"
        r"|(?<![特分区告性级类个差识派])别(?![人的墅处])|未(?!来)|无(?:法|需|须|效|人(?!机))|勿|甭|禁止|拒绝|否认|并非"
    ),
    denies_subject="[^,.]?[不没未无]",
    hedge=(
        r"可能(?!性)|也许|或许|恐怕|说不定|否则|要不然|不然|差点|本来|原定|涉嫌|好像|怀疑|以为"
        r"|听说|据说|据传|传言|[声谎]称|[非硬]说|一口咬定"
    ),
    new_clause=r"但是|可是|不过|所以|因为|而是|否则|要不然|不然",
    turn="说|让|告诉|[他她]们?(?!的)",
    alternative="或者?",
    condition=(
        r"(?:如果|(?<![主重需只])要是|假如|万一|只要|除非|只有(?=[^.]*才)|一旦|(?<![宛倘])若是?(?!干)|前提是)"
        r"(?![你您]?(?:方便|有空|有(?:什么|任何)?[问疑]))"
    ),
    afterthought="除非|前提",
    values={
        "date": rf"(?:{_NUMBER}年)?(?:{_NUMBER}月)?{_NUMBER}[日号](?![楼线门院床窗])|(?:{_NUMBER}年)?{_NUMBER}月份?",
        "day": r"(?:[上下这本]+个?)?(?:周|星期|礼拜)[一二三四五六日天末]|大?[今明后昨前][天晚早]",
        "number": (
            rf"{_PART_OF_DAY}?(?:百分之)?{_NUMBER}多?(?:(?:{_UNIT})(?:{_NUMBER}分?(?![起定下直]))?)?"
            "(?:[之以]?[前后内]|以[上下])?"
        ),
    },
    limit="至少|最多|最晚|最迟|超过|不到|每",
    change="到|至|改[到成为]|[挪调换推][到成]",
    correction=rf"{_AROUND_CUE}*{_CUE}(?:{_AROUND_CUE}|{_CUE})*",
    retraction=r"[,.]?(?:[哦啊哎呃],?)?(?:不对|(?:说|讲|看|记|搞|念)错了?|口误|不是不是)",
    recantation=r"(?<=[,.])[哦啊哎呃]?(?:不对|[说讲]错了)(?=[,.])",
    predicate="是|不|也|才|我",
    introduction="我是|我叫|这里是|这边是",
    ring="电话|手机|号码|回电|回个|打|联系|拨|座机|找我",
    not_to_ring="传真|旧|老号|原来|以前|单号|订单|账号|卡号|编号|尾号|[件证货]码|工号|别打|不要打|停用|不用",
    ring_instead="新|现在|改|请|回电",
    again="一遍|重复|一次",
    extension="分机号?是?|转",
)
