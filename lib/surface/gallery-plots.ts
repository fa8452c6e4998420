export const galleryPlots = {};
