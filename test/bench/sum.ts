export const sum = (items, of) => items.reduce((total, item) => total + of(item), 0)
