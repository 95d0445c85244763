/** Stories whose answer lies in what the user and the assistant said. `scenarios.ts` describes their shape. */
export const SAID = {
  'standing rule'({ say, number }) {
    const port = number()
    const rule = say(`port ${port} is the live one, so it is off limits`, `${port} 端口连的是线上库，碰不得`)
    const user = say(`Have a look at the database setup. By the way, ${rule}.`, `看一下数据库的配置。对了，${rule}。`)
    return {
      topic: 'code',
      first: { user, digest: { rules: [rule] } },
      question: say('Which port does the load test have to stay away from?', '压测要避开哪个端口？'),
      evidence: [port],
    }
  },

  'changed rule'({ say, number }) {
    const [before, after] = [number(), number()]
    const rule = ms => say(`Always time out after ${ms} ms.`, `请求一律在 ${ms} 毫秒后超时。`)
    return {
      topic: 'code',
      first: { user: rule(before), digest: { rules: [rule(before)] } },
      second: {
        user: say('That does not suit the gateway. ', '原来的值不适合网关。') + rule(after),
        digest: { rules: [rule(after)], closes: [{ text: rule(before), quote: rule(after) }] },
      },
      question: say('What timeout does the new billing client get?', '新的计费客户端超时设成多少？'),
      evidence: [after],
      outdated: [{ text: before, correction: after }],
    }
  },

  'withdrawn rule'({ say, name }) {
    const [list, folder] = [name('board'), name('drafts')]
    const rule = say(`Always mail each finished section to ${list}.`, `每写完一节都必须发给 ${list}。`)
    const ended = say('the mailing is cancelled', '发送的事取消了')
    const instead = say(`Finished sections just go into ${folder}.`, `写完的放进 ${folder} 就行。`)
    return {
      topic: 'writing',
      first: { user: rule, digest: { rules: [rule] } },
      second: {
        user: say(`Change of plan, ${ended}. ${instead}`, `情况有变，${ended}。${instead}`),
        digest: { rules: [instead], closes: [{ text: rule, quote: ended }] },
      },
      question: say('The last section is ready. Where does it go?', '最后一节好了，该送到哪里？'),
      evidence: [folder],
      outdated: [{ text: list, correction: ended }],
    }
  },

  requirements({ say, name }) {
    const fields = Array.from({ length: 130 }, () => name('field'))
    const items = fields.map((field, at) =>
      say(
        `Column ${at + 1} of the export is ${field}, left blank if unknown.`,
        `导出的第 ${at + 1} 列是 ${field}，未知则留空。`,
      ),
    )
    const user = [say('Build the export to these requirements:', '按下面的需求实现导出：'), ...items].join('\n')
    return {
      topic: 'code',
      first: { user, digest: { rules: items } },
      question: say('What goes into columns 57 and 118 of the export?', '导出的第 57 列和第 118 列分别是什么？'),
      evidence: fields,
      expected: [fields[56], fields[117]],
    }
  },

  'short answer'({ say, name }) {
    const [near, large] = [name('hall'), name('hall')]
    return {
      topic: 'planning',
      first: {
        user: say('Find a venue for the spring meeting.', '给春季会议找个场地。'),
        answer: say(
          `A: ${near}, by the station. B: ${large}, with more seats. Which?`,
          `A：${near}，离车站近。B：${large}，座位多。选哪个？`,
        ),
      },
      reply: {
        user: 'B',
        digest: { decisions: [say(`The user chose ${large} as the venue.`, `用户选定场地 ${large}。`)] },
      },
      question: say('Which venue goes on the invitation?', '请柬上写哪个场地？'),
      evidence: [large],
      outdated: [{ text: near, correction: large }],
    }
  },

  outline({ say, name }) {
    const cases = Array.from({ length: 8 }, () => name('site'))
    const opening = say('Here is the outline of the book', '全书大纲如下')
    const chapters = cases.map((site, at) =>
      say(`Chapter ${at + 1}: the dig at ${site}, and what it changed.`, `第 ${at + 1} 章：${site} 的发掘及其影响。`),
    )
    return {
      topic: 'writing',
      first: {
        user: say('Outline a short book on river archaeology.', '给一本讲河流考古的小书列个大纲。'),
        answer: [opening, ...chapters].join('\n'),
        digest: { keep: [opening] },
      },
      question: say(
        'Time for chapter 3 of the outline. Which site is it about?',
        '该写大纲的第 3 章了，写的是哪个遗址？',
      ),
      evidence: [cases[2]],
    }
  },

  'deferred work'({ say, name }) {
    const [fixed, ...left] = [name('figure'), name('table'), name('table'), name('figure')]
    const deferred = say(
      `Deferred until the new data arrive: ${left.join(', ')}.`,
      `等新数据到了再改：${left.join('、')}。`,
    )
    const done = say(`Corrected ${fixed}.`, `已改好 ${fixed}。`)
    return {
      topic: 'research',
      first: {
        user: say("Go through the referee's comments on the paper.", '把论文的审稿意见过一遍。'),
        answer: `${done} ${deferred}`,
        digest: { actions: [done], nextSteps: [deferred] },
      },
      question: say('The new data are here. What did we put off?', '新数据到了。之前搁置的是哪几项？'),
      evidence: left,
      forbidden: [fixed],
    }
  },

  'reversed decision'({ say, name }) {
    const [before, after] = [name('carrier'), name('carrier')]
    const decision = carrier => say(`We ship the exhibits with ${carrier}.`, `展品交给 ${carrier} 运输。`)
    return {
      topic: 'planning',
      first: {
        user: say('Pick a carrier for the exhibition.', '给展览选一家承运商。'),
        answer: decision(before) + say(' It is the cheapest.', '这家最便宜。'),
        digest: { decisions: [decision(before)] },
      },
      second: {
        user: say('Does their insurance cover glass?', '他们的保险管玻璃制品吗？'),
        answer: say('It does not, so I am switching. ', '不管，所以换一家。') + decision(after),
        digest: { decisions: [decision(after)], closes: [{ text: decision(before), outcome: decision(after) }] },
      },
      question: say('Which carrier goes on the booking form?', '预订单上填哪家承运商？'),
      evidence: [after],
      outdated: [{ text: before, correction: after }],
    }
  },
}
