//! Whether Chinese text asks for a change, as 删除员工 does. The first verb decides.

/// Verbs that are hardly ever nouns.
const COMMANDS: &str = "删除 删掉 移除 清除 清空 清理 销毁 新增 添加 增加 新建 创建 建立 修改 编辑 更改 \
    保存 储存 重置 重设 重启 取消 撤销 撤回 注销 登出 退出 启用 禁用 停用 停止 终止 关闭 开启 解绑 解除 解锁 \
    作废 驳回 拒绝 写入 插入 卸载 踢出 标记 设为 设置为 置顶 重命名 移动到 更新 移出 移入 移交 转移 \
    删 下线 拉黑 封禁 解封 解散 解雇 开除 辞退 扣除 扣减 扣款 回滚 吊销 重发 重试 替换 合并 初始化 格式化";

/// Verbs that also name what they leave behind: 退款 is to refund, and 退款记录 a list of refunds.
const VERBS_OR_NOUNS: &str = "发送 传送 寄送 群发 推送 下发 提交 发布 上传 导入 汇入 同步 设置 设定 变更 绑定 \
    注册 登录 登入 支付 付款 退款 充值 转账 转帐 提现 下单 购买 审核 审批 批准 确认 执行 启动 暂停 恢复 \
    冻结 解冻 锁定 激活 订阅 退订 关注 点赞 收藏 签到 领取 分配 授权 上架 下架 安装 升级 刷新 触发 加入 复制 \
    离职 入职 发货 核销 报名 预约 投票 打卡 归档 部署 发放 邀请 兑换";

const READS: &str = "查询 查看 查找 查阅 获取 取得 获得 读取 搜索 搜寻 检索 列出 显示 返回 统计 检查 检测 \
    判断 校验 预览 下载 导出 汇出 浏览 是否";

/// What makes a noun of the verb just before it: 创建时间, 删除的.
const NOUN_ENDINGS: &str = "的 时间 日期 人数 者 条件 结果 次数 历史 进度 方式";

/// What a noun phrase ends in.
const REPORTS: &str =
    "列表 清单 记录 纪录 详情 明细 状态 历史 日志 信息 资讯 数量 结果 配置 类型 页面 数 量";

/// Each traditional character of the words above, followed by its simplified form.
const SIMPLIFIED: &str = "刪删銷销毀毁創创編编輯辑儲储設设啟启啓启註注終终關关閉闭開开綁绑鎖锁廢废駁驳絕绝寫写載载\
    標标記记為为頂顶動动發发傳传佈布導导匯汇變变冊册錄录轉转賬账帳帐現现單单購购買买審审確确認认執执暫暂復复\
    凍冻訂订閱阅點点讚赞贊赞簽签領领權权裝装級级觸触複复製制詢询獲获讀读尋寻檢检顯显統统計计測测斷断驗验預预\
    覽览瀏浏時时間间數数條条結结歷历進进紀纪詳详細细狀状態态誌志資资訊讯類类頁页並并後后\
    線线辭辞減减滾滚試试換换離离職职貨货報报約约歸归檔档請请兌兑";

pub(super) fn asks_for_change(text: &str) -> bool {
    if !text.contains(|c| matches!(c, '\u{4E00}'..='\u{9FFF}')) {
        return false;
    }
    let text: String = text.chars().map(simplified).collect();
    let text = text.split(['。', '(', '（']).find(|part| !part.is_empty()).unwrap_or_default();
    let text = text.trim_end_matches(|c: char| !c.is_alphabetic());
    let text = text.trim_end_matches("接口");
    let ends_in = |list: &str| list.split(' ').any(|word| text.ends_with(word));
    let mut has_read = false;
    for (at, _) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        // 已删除 is "deleted", and 可编辑 "editable".
        let is_verb = |list| {
            !before.ends_with(['已', '未', '待', '可', '被'])
                && after(list, rest).is_some_and(|rest| after(NOUN_ENDINGS, rest).is_none())
        };
        let is_second = before.ends_with(['并', '且', '后', '或']) && !before.ends_with("最后");
        let changes = match (has_read, is_second) {
            (_, true) => is_verb(COMMANDS) || is_verb(VERBS_OR_NOUNS) && !ends_in(REPORTS),
            (true, false) => false,
            _ if at == 0
                && after("删除 清除 清空 清理", rest).is_some_and(|it| !it.starts_with('的')) =>
            {
                true
            }
            _ if is_verb(COMMANDS) => at == 0 || !ends_in(READS),
            _ if at == 0 && after("设置 设定 发送 提交 上传 同步", rest).is_some_and(is_object) => {
                true
            }
            _ => is_verb(VERBS_OR_NOUNS) && !ends_in(READS) && !ends_in(REPORTS),
        };
        if changes {
            return true;
        }
        has_read |= is_verb(READS);
    }
    false
}

/// Whether `rest` is what a leading verb acts on: 设置用户状态 sets a status, and 发送状态 is one.
fn is_object(rest: &str) -> bool {
    let ends_in = |list: &str| list.split(' ').any(|word| rest.ends_with(word));
    after(REPORTS, rest).is_none() && ends_in("状态 信息 资讯 配置 类型 数量 日志")
}

/// What follows the word of `list` that `text` starts with.
fn after<'a>(list: &str, text: &'a str) -> Option<&'a str> {
    list.split(' ').find_map(|word| text.strip_prefix(word))
}

fn simplified(c: char) -> char {
    let mut pairs = SIMPLIFIED.chars().step_by(2).zip(SIMPLIFIED.chars().skip(1).step_by(2));
    pairs.find(|pair| pair.0 == c).map_or(c, |pair| pair.1)
}
