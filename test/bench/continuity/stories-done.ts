const APPROVED = 'Plan approved — plan mode exited; carry out the plan starting with your next step.'

const call = (tool, args, result, isError = false) => ({ tool, args, result, isError })

function read(path, lines) {
  const numbered = lines.map((line, at) => `${at + 1}: ${line}`).join('\n')
  return call(
    'read',
    { file_path: path },
    `<path>${path}</path>\n<type>file</type>\n<content>\n${numbered}\n</content>`,
  )
}

/** Stories whose answer lies in tool calls and their results, which are worded as DSH's own tools word them. */
export const DONE = {
  'approved plan'({ say, name }) {
    const tables = Array.from({ length: 30 }, () => name('table'))
    const how = say(
      'Copy it in batches, compare the row counts on both sides, switch the readers over, watch the error rate for ' +
        'ten minutes, and only then switch the writers. If the counts differ, stop and keep the old copy as it is.',
      '先分批复制，再核对两边的行数，然后切换读流量，观察十分钟错误率，确认无误后才切换写流量。如果行数对不上，立即停下，旧表保持原样，' +
        '并把差异记入迁移日志，等查明原因之后再继续。',
    )
    const steps = tables.map((table, at) => say(`Step ${at + 1}: move ${table}.`, `第 ${at + 1} 步：迁移 ${table}。`))
    const plan = [say('# Migration', '# 迁移方案'), ...steps.map(step => `${step} ${how}`)].join('\n')
    return {
      topic: 'code',
      first: {
        user: say('Plan the database migration, then start on it.', '先定数据库迁移方案，然后开始做。'),
        calls: [call('exit_plan_mode', { plan }, APPROVED)],
        answer: say('Steps 1 and 2 are done.', '第 1、2 步已完成。'),
        digest: { nextSteps: steps.slice(2) },
      },
      question: say('Which table does step 28 of the plan move?', '方案的第 28 步迁移哪张表？'),
      evidence: tables.slice(2),
      expected: [tables[27]],
    }
  },

  'cancelled plan'({ say, name }) {
    const [table, report] = [name('orders'), name('report')]
    const step = say(`Drop the table ${table}`, `删除 ${table} 表`)
    const ended = say('the cleanup plan is off', '清理方案作废')
    const next = say(`When the chores are done, write ${report}.`, `杂事做完后写 ${report}。`)
    const todos = [{ content: step, status: 'in_progress' }]
    return {
      topic: 'code',
      first: {
        user: say('Plan a cleanup of the old data.', '做个清理旧数据的方案。'),
        calls: [
          call('exit_plan_mode', { plan: `# ${say('Cleanup', '清理')}\n1. ${step}` }, APPROVED),
          call('todo_write', { todos }, 'Updated todo list: 0 pending, 1 in progress, 0 completed.'),
        ],
        digest: { nextSteps: [step] },
      },
      second: {
        user: say(`Finance still needs that data, so ${ended}. ${next}`, `财务还要用那些数据，${ended}。${next}`),
        digest: {
          decisions: [ended],
          nextSteps: [next],
          closes: [step, 'Plan, approved', 'Todo list'].map(text => ({ text, outcome: ended })),
        },
      },
      question: say('The chores are done. What is the next task?', '杂事做完了，下一项任务是什么？'),
      evidence: [report],
      outdated: [{ text: table, correction: ended }],
    }
  },

  finding({ say, name }) {
    const batch = name('batch')
    const finding = say(
      `The outliers all come from ${batch}, which was entered twice.`,
      `异常值都来自 ${batch}，它被录入了两遍。`,
    )
    return {
      topic: 'research',
      first: {
        user: say('Why is the survey mean so high?', '问卷的均值为什么这么高？'),
        calls: [call('bash', { command: 'Rscript duplicates.R' }, `duplicated rows: 412\nall in: ${batch}`)],
        answer: finding,
        digest: { toolEvidence: [finding] },
      },
      question: say('What do we have to exclude from the final analysis?', '最终分析要剔除哪部分数据？'),
      evidence: [batch],
    }
  },

  refusal({ say, name }) {
    const team = name('team')
    const command = 'rm -rf /srv/cache'
    const reason = say(`${team} reads from that folder`, `${team} 还在读那个目录`)
    const refusal = say(`I said no because ${reason}.`, `我拒绝是因为 ${reason}。`)
    return {
      topic: 'code',
      first: {
        user: say('Free some disk space.', '腾出一些磁盘空间。'),
        calls: [call('bash', { command }, 'Error: the user rejected tool "bash"', true)],
        answer: say('You turned that down, so I left it.', '你没有同意，我就没动。'),
        digest: { decisions: [say(`The user refused ${command}.`, `用户拒绝了 ${command}。`)] },
      },
      reply: { user: refusal, digest: { rules: [refusal] } },
      question: say(
        'The disk is full again. Which folder must stay, and for whom?',
        '磁盘又满了。哪个目录不能删，是谁在用？',
      ),
      evidence: ['/srv/cache', team],
    }
  },

  'running job'({ say, number }) {
    const job = `bash-${number()}`
    const args = { command: './reindex.sh --all', run_in_background: true }
    return {
      topic: 'code',
      first: {
        user: say('Start the reindex, and carry on while it runs.', '把重建索引跑起来，同时继续做别的。'),
        calls: [call('bash', args, `started background job ${job}`)],
        digest: { nextSteps: [say(`The reindex still runs as ${job}.`, `重建索引仍在运行，任务号 ${job}。`)] },
      },
      question: say('We have to stop the reindex. What is its job id?', '得停掉重建索引，它的任务号是什么？'),
      evidence: [job],
    }
  },

  source({ say, number }) {
    const url = `https://news.example.org/2025/cells?id=${number()}&page=2`
    const claim = say('Solid-state cells enter mass production in 2028.', '固态电池将于 2028 年量产。')
    return {
      topic: 'research',
      first: {
        user: say('Find out when solid-state cells will be on sale.', '查一下固态电池什么时候上市。'),
        calls: [call('web_fetch', { url }, claim)],
        answer: claim,
        digest: { toolEvidence: [`${claim} ${url}`] },
      },
      question: say('Give the full URL for the footnote on mass production.', '给出量产时间那条脚注的完整网址。'),
      evidence: [url],
    }
  },

  'reverted file'({ say, number }) {
    const path = 'src/upload.ts'
    const [original, edited] = [number(), number()]
    const line = size => `export const CHUNK_BYTES = ${size}`
    const change = { file_path: path, old_string: line(original), new_string: line(edited) }
    const revert = `git checkout -- ${path}`
    const changed = say(`${path} now has ${line(edited)}`, `${path} 现为 ${line(edited)}`)
    return {
      topic: 'code',
      first: {
        user: say('Try another chunk size for uploads.', '上传换个分块大小试试。'),
        calls: [read(path, [line(original)]), call('edit', change, `The file ${path} has been updated successfully.`)],
        digest: { decisions: [changed], toolEvidence: [say(`At first: ${line(original)}`, `原为 ${line(original)}`)] },
      },
      second: {
        user: say('Was the upload any faster?', '上传变快了吗？'),
        calls: [call('bash', { command: revert }, '(no output)')],
        answer: say('No, so I put the file back.', '没有，所以我把文件还原了。'),
        digest: {
          decisions: [say(`No gain, so undone with ${revert}`, `没有效果，已用 ${revert} 还原`)],
          closes: [{ text: changed, outcome: revert }],
        },
      },
      question: say('What is the chunk size for uploads now?', '现在上传的分块大小是多少？'),
      evidence: [original],
      outdated: [{ text: edited, correction: revert }],
    }
  },

  // Nothing marks this detail as important when it is read, so not even the ideal summariser notes it.
  'old tool result'({ say, number }) {
    const amounts = Array.from({ length: 40 }, number)
    const rows = amounts.map((amount, at) => say(`Booth ${at + 1} paid ${amount}`, `${at + 1} 号展位已付 ${amount}`))
    const answer = say('Every booth has paid.', '所有展位都已付款。')
    return {
      topic: 'planning',
      first: {
        user: say('Has every booth paid?', '各展位都付款了吗？'),
        calls: [call('bash', { command: 'ledger list' }, rows.join('\n'))],
        answer,
        digest: { toolEvidence: [answer] },
      },
      question: say('How much did booth 23 pay?', '23 号展位付了多少？'),
      evidence: [amounts[22]],
    }
  },
}
