"""What people type finds its topic, from `import` through `index` to `concepts`."""

import pytest

from indexer import Index, build_index

from .catalogs import load

# For each language: a topic, its text, and a query that should find it.
CATALOGS = {
    "en": [
        ("C++", "Write programs in C++.", "c++"),
        ("C#", "Write programs in C#.", "C#"),
        ("C", "Write programs in C.", "C"),
        ("Audio", "Play an MP3.", "mp3"),
        ("Printing", "Print in 3D.", "3d"),
        ("Pop", "Beyoncé sings.", "Beyonce"),
        ("Coffee", "Sit in a cafe.", "café"),
    ],
    "zh": [
        ("足球", "球员在球场上踢球并且射门得分", "他射门了"),
        ("饺子", "用面粉和猪肉白菜包饺子然后煮熟", "我想吃饺子"),
        ("宠物", "小猫喜欢睡觉", "猫"),
    ],
    "ja": [
        ("野球", "投手がボールを投げて打者がホームランを打ちます", "ﾎｰﾑﾗﾝ"),
        ("寿司", "新鮮な魚と酢飯で寿司を握ります", "魚が好き"),
        ("動物", "ねこはキャットフードを食べてよく眠ります", "うちのねこ"),
    ],
    "ko": [
        ("축구", "선수들이 경기장에서 공을 차고 골을 넣습니다", "경기장은 넓어요"),
        ("김치", "배추와 고춧가루로 김치를 만듭니다", "배추가 맛있어요"),
        ("동물", "개는 산책을 좋아하고 사료를 먹습니다", "개가 짖어요"),
    ],
    "th": [
        ("กีฬา", "นักเตะยิงประตูในสนามฟุตบอล", "ฉันชอบฟุตบอล"),
        ("อาหาร", "ต้มยำใส่กุ้งตะไคร้และมะนาวรสเผ็ด", "ฉันชอบต้มยำ"),
        ("สัตว์", "ช้างกินกล้วยและอ้อยในป่า", "ช้างตัวใหญ่"),
    ],
}


@pytest.mark.parametrize("language", CATALOGS)
def test_a_query_finds_its_topic(tmp_path, language):
    topics, texts, queries = zip(*CATALOGS[language], strict=True)
    kb = load(tmp_path / "kb", [{"topic": a, "text": b} for a, b in zip(topics, texts, strict=True)])
    build_index(kb, workers=1)
    index = Index.open(kb)
    assert index.analyzer.language == language
    found = [index.concepts[best] for best in index.match(queries, k=1).indices]
    assert found == [f"Top/{topic}" for topic in topics]
