import type { Config } from '../../core/config/config.ts'
import type { Conversation } from '../conversation.ts'
import type { Conversations } from '../conversations.ts'
import type { Context, SessionHeader } from '../dsh.ts'
import { folderOf, Workspace } from './workspace.ts'

/** The workspaces of the open conversations, and their switches. One that none is in is freed as the next closes. */
export class Workspaces {
  private readonly byFolder = new Map<string, Workspace>()
  /** The switches that the host had nowhere to store. */
  private readonly unstored = new Map<string, boolean>()
  private readonly ctx: Context
  private readonly conversations: Conversations

  constructor(ctx: Context, conversations: Conversations) {
    this.ctx = ctx
    this.conversations = conversations
    conversations.onClose.push(closed => {
      const inUse = new Set([...conversations.open].map(({ header }) => folderOf(header)))
      for (const [folder, workspace] of this.byFolder) {
        if (folder === folderOf(closed.header)) workspace.closed(closed)
        workspace.isClosed = !inUse.has(folder) && folder !== folderOf(closed.header)
        if (workspace.isClosed) this.byFolder.delete(folder)
      }
    })
  }

  /** Undefined for a conversation that has no folder. */
  of({ header }: Conversation): Workspace | undefined {
    const folder = folderOf(header)
    if (folder === undefined) return undefined
    if (!this.byFolder.has(folder)) this.byFolder.set(folder, new Workspace(folder, this.ctx, this.conversations))
    return this.byFolder.get(folder)
  }

  /** Whether the model may reach the other conversations of this one's workspace. */
  isOn(header: SessionHeader, { recall }: Config): boolean {
    const folder = folderOf(header)
    if (folder === undefined) return false
    const { sidecar } = this.conversations
    // A store that cannot be read may hold an `off`.
    const isInDoubt = !sidecar.available && sidecar.error !== undefined
    return this.unstored.get(folder) ?? sidecar.switchOf(folder) ?? (recall.workspace && !isInDoubt)
  }

  /** @returns whether the choice will outlast a restart. */
  async turn({ header }: Conversation, isOn: boolean): Promise<boolean> {
    const folder = folderOf(header)!
    this.unstored.set(folder, isOn)
    const isStored = await this.conversations.sidecar.setSwitch(folder, isOn)
    if (isStored) this.unstored.delete(folder)
    return isStored
  }
}
