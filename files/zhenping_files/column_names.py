"""What a column's name says of it. A name is read word by word, so new compounds need no entry."""

import re
import unicodedata
from functools import lru_cache
from itertools import count

_WORDS = {
    "review": "评论 评价 点评 短评 影评 书评 评语 初评 首评 主评 留言 反馈 口碑 心得 評論 評價 "
    "review comment rate rated feedback cmt evaluation evaluate pinglun pingjia",
    "text": "内容 正文 文本 文字 详情 原文 內容 text txt content body message detail neirong",
    "follow_up": "追评 追加 追評 append appended after follow followup add additional zhuiping",
    "stars": "评分 打分 得分 分数 分值 星级 星数 星 分 评级 满意度 評分 星級 rating score star str "
    "pingfen",
    "grade": "等级 级别 结果 level grade rank result",
    "overall": "总体 总 综合 整体 overall total",
    "time": "时间 日期 時間 time date at timestamp datetime ts shijian",
    "created": "发表 发布 创建 提交 create created creation publish published post posted submit "
    "ctime",
    "updated": "更新 修改 编辑 update updated modify modified edit edited",
    "id": "编号 编码 号 id no code guid uuid",
    "row": "序号 行号 index idx row unnamed",
    "product": "商品 产品 宝贝 货品 景区 景点 酒店 民宿 应用 电影 影片 图书 书 菜品 课程 產品 "
    "product item goods good spu auction reference app hotel poi sight scenic spot movie film book",
    "product_id": "货号 asin pid iid",
    "sku": "sku",
    "name": "名称 名字 名 名稱 name",
    "title": "标题 標題 title",
    "page": "页面 网页 page",
    "shop": "店铺 商家 商户 门店 卖家 餐厅 店 shop store seller merchant restaurant mall",
    "variant": "规格 颜色 尺码 尺寸 型号 机型 款式 属性 版本 房型 套餐 配置 口味 variant variation "
    "color colour size spec version style",
    "order": "订单 訂單 order",
    "author": "用户 买家 会员 顾客 客户 游客 昵称 作者 人 者 用戶 user nick nickname author cus "
    "customer reviewer buyer member uid",
    "link": "链接 网址 url link",
    "purchase": "购买 已购 下单 purchase buy",
    # Says nothing either way.
    "": "初次 首次 第一次 原始 信息 的 最后 分类 first raw original info display gmt up last value",
    # Marks a column that is none of a review's fields.
    "other": "回复 解释 回覆 数 数量 人数 次数 天数 字数 长度 点赞 有用 图片 头像 视频 "
    "地址 属地 地区 平均 率 好评度 是否 采集 爬取 抓取 导出 当前 入住 出行 出游 消费 付款 收货 "
    "发货 注册 分词 关键词 标签 情感 情绪 预测 简介 介绍 翻译 价格 reply replies response answer "
    "count cnt len length like vote useful helpful image img pic photo avatar video "
    "address location ip avg average is has days crawl crawled scraped export checkin travel "
    "register cut seg token clean cleaned keyword tag label sentiment pred translated price "
    "zhenping 积分 星期 分享 分钟",
}
_MEANING = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_LONGEST_FIRST = "|".join(sorted(_MEANING, key=len, reverse=True))
_WORD = re.compile(_LONGEST_FIRST)
_COMPOUND = re.compile(rf"((?:{_LONGEST_FIRST})+?)s?")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\dA-Za-z_]+")
_ASIDE = re.compile(r"(?<=.)\([^)]*\)$")
UNKNOWN = "?"

# For each field, the names that it may have, best first. A name has all the meanings before the
# bar, and no others than those after it. One after DOUBTFUL counts only if the cells agree.
DOUBTFUL = "~"
_FORMS = {
    "text": "review text | author product, text | author, review | author product, ~, "
    "review text | ? shop order overall stars, stars text, text | ?, review | ? shop overall",
    "follow_up": "follow_up text | review author, follow_up | review author, ~, "
    "follow_up text | review author ?, follow_up review | ?",
    "rating": "overall stars | review author, stars | review author grade, ~, "
    "stars product | review overall, grade | review overall, review | overall, "
    "stars | ? review variant overall order",
    "created_at": "review time | created author, created | time review, time, ~, "
    "review time | ? created author product, created | time ?, time | ? author page",
    "updated_at": "updated | time review, follow_up time | review created",
    "review_id": "review id, ~, id",
    "product_id": "product id, product_id | ? id, sku id | product, ~, sku | product, product",
    "product_name": "product name | sku, product title, ~, product, sku name, page title",
    "variant": "variant | product sku purchase name, ~, sku | product purchase name text",
    "shop_id": "shop id, shop name, shop",
    "order_id": "order id | ?",
    "author": "author id | review, author | name review, name",
}


@lru_cache(maxsize=1000)
def plain(name: str) -> str:
    """The same for names that differ in case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name)).casefold()


@lru_cache(maxsize=1000)
def meanings(name: str) -> frozenset[str]:
    found = []
    name = _ASIDE.sub("", unicodedata.normalize("NFKC", name).strip())[:60]
    for piece in map(str.lower, _PIECE.findall(name)):
        if piece.isascii():
            # Latin words count only if they make up the whole piece: there is no id in video.
            compound = _COMPOUND.fullmatch(piece)
            piece = piece if piece in _MEANING else compound[1] if compound else UNKNOWN
        found += [UNKNOWN] * bool(_WORD.sub("", piece))
        found += [_MEANING[word] for word in _WORD.findall(piece)]
    # The last word says what the column holds: 用户评论 is a text, and 评论用户 a name.
    is_about_the_review = found[-1:] in (["author"], ["product"], ["shop"])
    return frozenset(found) - ({"", "review"} if is_about_the_review else {""})


@lru_cache(maxsize=10_000)
def rank(name: str, field: str) -> tuple[int, bool] | None:
    """How well the name suits the field, 0 being best, and whether it is doubtful. Or None."""
    if plain(re.sub(r" \d+$", "", name)) == plain(field):
        return 0, False
    said, is_doubtful = meanings(name), False
    for place, form in zip(count(1), _FORMS[field].split(", ")):
        is_doubtful |= form == DOUBTFUL
        needed, _, allowed = (set(part.split()) for part in form.partition("|"))
        if needed <= said <= needed | allowed:
            return place, is_doubtful
    return None


def names_surely(name: str, field: str) -> bool:
    found = rank(name, field)
    return found is not None and not found[1]


def says_nothing(name: str) -> bool:
    """Whether only its cells can tell what the column holds."""
    said = meanings(name)
    return said <= {UNKNOWN, "review"} or said == {UNKNOWN, "author"}


def is_known(name: str) -> bool:
    """Whether a cell reads as a column's name, with no unknown word."""
    return bool(said := meanings(name)) and UNKNOWN not in said
