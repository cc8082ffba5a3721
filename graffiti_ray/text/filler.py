"""Words that nobody files a document under, and stop words that somebody does."""

# The stop lists hold these, though they name a subject, or one with another word: "open source".
SUBJECT_WORDS = """
    ai computer go home html http information microsoft ml open research small system test text uk
    web website
"""

# No topic has one of these in it.
NOISE = """
    january february march april may june july august september october november december jan
    feb apr aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday
    today yesterday tomorrow introduce introduction intro announce announcement guide tutorial
    howto overview recap roundup tip trick lesson advice official welcome untitled amazing
    awesome bad beautiful clever cool easy excellent fantastic fascinating handy huge impressive
    neat nice perfect popular powerful practical pretty proper quick simple ultimate
    正式 介绍 推出 最新 再谈 紹介 解説
"""

# No topic is just one of these, but "version control" is one. Each stands for all its inflections.
FILLER = """
    day week month year hour minute time weekly daily annual future night

    launch release update upgrade version preview beta alpha rc changelog summary review note
    post article story report paper talk slide presentation episode chapter edition issue link
    list collection example suggestion recommendation question answer faq detail explanation
    login homepage download trend

    add build create change check choose compare define develop discuss explain explore find fix
    generate get go happen handle implement improve include increase learn leave live look love
    make manage mean meet offer prevent provide read receive reduce remove require return run
    save send serve set share start stay support understand use view wonder work write base call
    determine

    application computer content data error position value approach aspect benefit case
    challenge choice difference experience feature idea information item level lot method model
    option people person piece plan practice process reason resource result rule situation size
    solution step stuff system thing type kind way term team home text user world life guy
    friend couple bit half source form format tool service program

    basic common complete correct current extra fast final free fresh full fun hard main modern
    multiple normal open original real regular short single small smart special specific
    standard super top true typical wrong

    版本 功能 支持 发布 更新 增加 添加 改进 修正 修复 提供 包括 实现 问题 文章 东西 事情
    时候 时间 方法 方式 用户 使用 下载 消息 来源 新版 内容 相关 方面 详情 朋友 例子
    示例 简单 全文 作者 原文 官方 特性 工具 感觉 地方 网站 项目 系统 程序

    リリース 追加 対応 変更 改善 削除 利用 記事 サポート 機能 問題 公開 可能 場合 必要
    実装 作成 導入 まとめ バージョン オプション
"""
