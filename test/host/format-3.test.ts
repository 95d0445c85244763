import { behaviourOn } from '../support/newer/behaviour.ts'

await behaviourOn(3)
