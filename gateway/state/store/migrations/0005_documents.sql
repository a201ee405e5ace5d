CREATE TABLE `documents` (
	`conversationId` text NOT NULL,
	`position` integer NOT NULL,
	`id` text NOT NULL,
	`content` text NOT NULL,
	PRIMARY KEY(`conversationId`, `id`),
	FOREIGN KEY (`conversationId`) REFERENCES `conversations`(`id`) ON UPDATE no action ON DELETE cascade
);
